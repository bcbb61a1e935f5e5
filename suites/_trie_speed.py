"""The trie's races: against its teacher token by token, and against KenLM over a whole text."""

import math
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import torch

from harness import Table, artifact, evidence, race, require
from harness.reference.rivals.arpa import write_arpa
from harness.reference.rivals.kneser_ney import kneser_ney

from ._data import text
from ._teacher import first_seed, teacher, teacher_tokens
from ._training import BYTES
from ._trie import loss, small_trie

LINE = 100  # bytes in a short text


def decoding_speedup() -> float:
    trie, model = small_trie(first_seed()), teacher(first_seed()).model
    tokens = BYTES.encode(text().test)[: model.context]
    inputs = torch.split(torch.from_numpy(tokens)[None], 1, dim=1)
    contexts = [tokens[: end + 1] for end in range(len(tokens))]

    def by_trie() -> list[Any]:
        return [trie.predict(context) for context in contexts]

    @torch.inference_mode()
    def by_teacher() -> list[torch.Tensor]:
        cache = model.new_cache()
        return [model(token, cache)[0].log_softmax(-1) for token in inputs]

    for side, whole in ((by_trie, trie), (by_teacher, model)):
        gap = np.abs(np.concatenate(side()) - np.asarray(whole.predict(tokens, len(tokens)))).max()
        require(gap < 1e-3, f"{side.__name__} is {gap:.3g} nats from the model that was scored")
    weights = torch.cat([w.detach().flatten() for w in model.parameters()]).view(-1, model.architecture.width)
    vector, threads = torch.ones(weights.shape[1]), torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        times = race(trie=by_trie, teacher=by_teacher, product=lambda: [weights @ vector for _ in inputs])
    finally:
        torch.set_num_threads(threads)
    names = {"trie": "trie", "teacher": "teacher", "product": "one product with all the teacher's weights"}
    rows = [[names[side], 1e6 * took / len(tokens), took / times["trie"]] for side, took in times.items()]
    evidence("times", Table(["side", "µs per token", "over the trie"], rows))
    return times["teacher"] / times["trie"]


@artifact
def _five_gram() -> tuple[bytes, float]:
    """An ARPA file, and its test loss by our scorer."""
    model = kneser_ney(teacher_tokens(), BYTES.vocab_size, order=5)
    with tempfile.TemporaryDirectory() as folder:
        write_arpa(model, BYTES, path := Path(folder, "model.arpa"))
        return path.read_bytes(), loss(model)


def scoring_speedup(kenlm: Any) -> float:
    trie, (arpa, ngram_loss) = small_trie(first_seed()), _five_gram()
    config = kenlm.Config()
    config.show_progress, config.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "model.arpa")).write_bytes(arpa)
        peer = kenlm.Model(str(path), config)
    test = BYTES.decode(np.array([BYTES.start])) + text().test
    cases = {
        "the test text": [test],
        f"pieces of {LINE}": [test[i : i + LINE] for i in range(0, len(test), LINE)],
    }
    rows = []
    for case, pieces in cases.items():
        words = [" ".join(map(str, piece.encode())).encode() for piece in pieces]

        def ours(pieces: list[str] = pieces) -> list[np.float32]:
            return [trie.log_probs(BYTES.encode(piece)).sum() for piece in pieces]

        def theirs(words: list[bytes] = words) -> list[float]:
            # Only with its markers of start and end does `score` stay in C++.
            return [peer.score(sentence) for sentence in words]

        count = len(test.encode()) - 1
        if len(pieces) == 1:
            require(abs(ours()[0] / count + loss(trie)) < 1e-3, "the trie's total differs from the scorer's")
            *_, (end_marker, _, _) = peer.full_scores(words[0])
            total = (theirs()[0] - end_marker) * math.log(10)
            require(abs(total / count + ngram_loss) < 1e-2, "KenLM's total differs")
        times = race(ours=ours, kenlm=theirs)
        rows.append((case, count / times["ours"] / 1e6, count / times["kenlm"] / 1e6))
    evidence("million tokens per second", Table(["input", "trie", "KenLM"], rows))
    return rows[0][1] / rows[0][2]
