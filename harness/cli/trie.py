"""`harness trie distill` and `harness trie generate`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from harness.reference.lm.protocol import LanguageModel, Tokens

trie = typer.Typer(
    help="Distil a language model into a trie, and generate text from it.", no_args_is_help=True
)

FILE = Path("model.trie")
HELD_OUT_CHARACTERS = 20_000


@trie.command()
def distill(
    text: Annotated[Path, typer.Option(metavar="FILE", help="The text. Its last tenth is held out.")],
    model: Annotated[
        str | None,
        typer.Option(
            help="The teacher: a Hugging Face name or folder, or a model file of ours. "
            "By default a small transformer is trained on the text."
        ),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The trie to write.")] = FILE,
    budget: Annotated[
        int, typer.Option(metavar="BYTES", help="The most that the file may take.")
    ] = 1_000_000,
    top_k: Annotated[int, typer.Option(min=1, help="The most tokens that a node lists.")] = 64,
    keys: Annotated[
        Literal["zeckendorf", "tokens"], typer.Option(help="A level for each Zeckendorf term, or each token.")
    ] = "zeckendorf",
    steps: Annotated[
        int | None, typer.Option(min=1, help="For the default teacher. By default six passes, up to 1,500.")
    ] = None,
    device: Annotated[str, typer.Option(help="The torch device for the teacher.")] = "cpu",
    encoding: Annotated[str, typer.Option(help="The encoding of the text.")] = "utf-8",
) -> None:
    """Record a teacher's predictions over a text, and write the best trie that fits the budget."""
    from harness.reference.data import corpus

    source = corpus(path=text, encoding=encoding)
    if not (training := source.train + source.dev):
        raise ValueError(f"{text} is too short to hold out a tenth of it")
    if model is not None and steps is not None:
        raise ValueError("--steps is for the default teacher, and --model names one that is already trained")
    if model is not None and Path(model).match("teacher-*.checkpoint"):
        raise ValueError(
            f"{model} is a checkpoint: leave --model out, and the same text and --steps reuse it"
        )

    import numpy as np

    from harness.files import prepare_output, write_atomically
    from harness.reference.lm.loading import load_model
    from harness.reference.lm.scorer import score
    from harness.reference.lm.tokens import ByteTokenizer
    from harness.reference.lm.windows import TokenStream
    from harness.reference.substrate import trie_distill
    from harness.reference.substrate.trie import Trie
    from harness.reference.substrate.trie_file import MAGIC

    prepare_output(out, MAGIC, "trie")
    teacher, tokenizer = (None, ByteTokenizer()) if model is None else load_model(model, device)
    trie_distill.check_budget(tokenizer, budget, keys)
    tokens = np.concatenate(list(TokenStream(tokenizer, training)))
    if teacher is None:
        teacher = _default_teacher(tokens, steps, out.parent, device)
    with _progress("Tokens read by the teacher", len(tokens)) as report:
        content = trie_distill.distill(
            teacher, tokenizer, tokens, budget, keys=keys, top_k=top_k, progress=report
        )
    write_atomically(out, content)
    made = Trie.load(out)
    nodes, entries = len(made.arrays.keys), len(made.arrays.tokens) - 1
    print(f"trie           {out}, {made.nbytes:,} bytes, {nodes:,} contexts, {entries:,} listed tokens")
    for label, scored in (("held-out loss", made), ("the teacher's", teacher)):
        seen = score(scored, tokenizer, source.test[:HELD_OUT_CHARACTERS])
        print(f"{label:<15}{seen.nats:.3f} nats per token, {seen.bits_per_byte:.3f} bits per byte")


@trie.command()
def generate(
    model: Annotated[Path, typer.Option(metavar="FILE", help="A trie.")] = FILE,
    prompt: Annotated[str, typer.Option(help="The text to continue.")] = "",
    tokens: Annotated[int, typer.Option(min=1, help="How many tokens to add.")] = 200,
    temperature: Annotated[float, typer.Option(help="0 always takes the likeliest token.")] = 0.8,
    top_k: Annotated[int | None, typer.Option(min=1, help="Draw only from this many tokens.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Makes the text repeatable.")] = None,
) -> None:
    """Print the prompt and the trie's continuation of it."""
    from harness.reference.igla.sampling import Sampling
    from harness.reference.substrate.trie import Trie

    from ._continuation import print_continuation

    sampling, loaded = Sampling(temperature, top_k, seed), Trie.load(model)
    print_continuation(loaded.tokenizer, prompt, lambda start: loaded.generate(start, tokens, sampling))


def _default_teacher(tokens: Tokens, steps: int | None, folder: Path, device: str) -> LanguageModel:
    from harness.reference.substrate.trie_teacher import checkpoint_name, recipe_for, train_teacher

    recipe = recipe_for(len(tokens), steps)
    checkpoint = folder / checkpoint_name(tokens, recipe)
    with _progress("The teacher's training steps", recipe.expected_steps(0, 0)) as report:
        teacher = train_teacher(tokens, recipe, checkpoint, device, lambda run: report(run.steps))
    print(f"teacher        {checkpoint}, which the same text and --steps will reuse")
    return teacher


@contextmanager
def _progress(what: str, total: int) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal, and elsewhere a line every half minute."""
    from time import monotonic

    from .score import progress_bar

    last = monotonic()

    def report(done: int) -> None:
        nonlocal last
        bar(done)
        if not sys.stderr.isatty() and monotonic() > last + 30:
            print(f"{what}: {done:,} of {total:,}", file=sys.stderr)
            last = monotonic()

    with progress_bar(total, what) as bar:
        yield report
