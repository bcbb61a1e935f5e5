"""What scoring, comparing formats and training cost, and what Kneser-Ney scores, on Tiny Shakespeare.

python benchmarks/language_models.py scoring [BYTES]            # GPT-2 against a bare forward pass
python benchmarks/language_models.py formats BYTES [OPTION]...  # peak memory of `harness formats` on GPT-2
python benchmarks/language_models.py training                   # peak memory at 4,096 tokens a step
python benchmarks/language_models.py kneser-ney
"""

import argparse
import math
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness.reference.data import corpus
from harness.reference.lm.scorer import score
from harness.reference.lm.tokens import GPT2, CharTokenizer
from harness.reference.lm.windows import TokenStream, windows
from harness.runner.timing import time_calls

HARNESS = Path(sys.executable).with_name("harness")


def scoring(size: int) -> None:
    """The bare pass computes only the logits that are scored. Its loss is taken outside the timing."""
    import torch

    from harness.reference.lm.pretrained import load_pretrained

    (model, tokenizer), text = load_pretrained(GPT2), corpus(full=True).text[:size]
    parts = list(windows(TokenStream(tokenizer, text), tokenizer.start, model.window, model.window // 2))
    answers: list[torch.Tensor] = []
    scores = []

    @torch.inference_mode()
    def forward(inputs: torch.Tensor, count: int) -> None:
        answers.append(model.module(inputs[None], logits_to_keep=count, use_cache=False).logits[0])

    def bare(some: slice) -> tuple[float, float]:
        seconds = nats = 0.0
        for part in parts[some]:
            seconds += time_calls(lambda part=part: forward(torch.from_numpy(part.inputs), part.count))  # type: ignore[misc]
            losses = torch.nn.functional.cross_entropy(answers.pop(), torch.tensor(part.targets))
            nats += losses.item() * part.count
        return seconds, nats

    bare(slice(1))  # reads the mapped weights in
    # Half before and half after, so that a drift in the machine's speed cancels.
    before = bare(slice(0, None, 2))
    ours = time_calls(lambda: scores.append(score(model, tokenizer, text)))
    seconds, nats = map(sum, zip(before, bare(slice(1, None, 2)), strict=True))
    (result,) = scores
    print(f"{len(parts)} windows: bare {seconds:.2f} s, scored {ours:.2f} s, {seconds / ours:.3f}× the speed")
    print(f"bits per byte: bare {nats / result.bytes / math.log(2):.7f}, scored {result.bits_per_byte:.7f}")


def peak_memory(size: int | None, *command: str) -> None:
    """Runs a command on the first `size` bytes of the text, and prints its peak memory (on Linux)."""
    with TemporaryDirectory() as folder:
        Path(folder, "text.txt").write_text(corpus(full=True).text[:size])
        process = subprocess.Popen([HARNESS, *command, "--text", "text.txt"], cwd=folder)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("the command failed")
    print(f"peak memory {usage.ru_maxrss * 1024 / 1e6:,.0f} MB, CPU {usage.ru_utime + usage.ru_stime:.0f} s")


def kneser_ney_loss() -> None:
    from harness.reference.rivals.kneser_ney import kneser_ney

    text = corpus(full=True)
    chars = CharTokenizer.fit(training := text.train + text.dev)
    model = kneser_ney(chars.encode(training), chars.vocab_size, order=7)
    print(f"order 7: {score(model, chars, text.test).nats:.4f} nats per character on the last tenth")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["scoring", "formats", "training", "kneser-ney"])
    parser.add_argument("size", type=int, nargs="?", default=10_000)
    given, options = parser.parse_known_args()
    if given.what == "scoring":
        scoring(given.size)
    elif given.what == "formats":
        peak_memory(given.size, "formats", "--model", GPT2, *options)
    elif given.what == "training":
        peak_memory(None, "igla", "train", "--batch", "8", "--steps", "3", *options)
    else:
        kneser_ney_loss()
