"""The proposal's decisive experiment: distil a small transformer into a trie keyed by Zeckendorf digits.

The teacher has four blocks of width 128, and reads bytes. The trie holds its average predictions over the
training text, and is scored on text that neither has seen. The quick profile's teacher is trained only
briefly, which makes it easy to imitate: the full profile is the real test.
"""

from functools import partial

from harness import at_least, at_most, claim, evidence

SOURCE = "Zeckendorf inference, piece 2"
HELPS = at_least(0.005)

# Each seed is a teacher. float32 rounding moves its loss between machines.
compared = partial(claim, unit="nats", source=SOURCE, seeds=3, tolerance=0.02)


@compared(at_most(1))
def within_one_nat(seed: int) -> float:
    """At a tenth of its teacher's size, the trie's loss is within one nat of the teacher's.

    Test loss of the trie minus that of the teacher, per byte. One nat is a perplexity 2.7 times as high, so
    the evidence puts the gap beside a unigram's and an n-gram's. The proposal would build the trie on the
    text that it is scored on; the evidence has that too. The bar is low: an n-gram model of the same size
    clears it with no teacher. The quick profile's teacher is trained only briefly, which makes it easy to
    imitate.
    """
    from ._trie import loss, models, small_trie, teacher_loss

    evidence("models", lambda: models(seed))
    return loss(small_trie(seed)) - teacher_loss(seed)


@claim(at_least(10), unit="×", source=SOURCE, tolerance=0.1)
def ten_times_smaller() -> float:
    """That trie is at least ten times smaller than its teacher.

    The teacher's float32 weights over the trie's whole file, which is used in place. The trie is built to
    this budget, so this shows only that it keeps to it: what the size costs is in the loss.
    """
    from ._teacher import first_seed, teacher_bytes
    from ._trie import small_trie

    return teacher_bytes() / small_trie(first_seed()).nbytes


@claim(at_least(10), unit="×", source=SOURCE, timed=True, tolerance=30)
def ten_times_faster() -> float:
    """That trie gives the next token's distribution at least ten times as fast as its teacher.

    One call from Python for each token, on one thread, with the fingerprint included. The teacher has a
    key-value cache and runs in torch, whose calls cost it more than its arithmetic does. So the evidence also
    times one product with all its weights, which is near the least that a compiled teacher could take.
    """
    from ._trie_speed import decoding_speedup

    return decoding_speedup()


@compared(at_most(0.05), full_only=True)
def matches_lm_head(seed: int) -> float:
    """A trie no larger than its teacher predicts as well as the teacher's learned head.

    The proposal's open question. Test loss of a trie that may take all the teacher's bytes, minus the
    teacher's. It stops growing earlier if more nodes would only fit noise.
    """
    from ._trie import largest_trie, loss, loss_against_size, teacher_loss

    evidence("loss against size", lambda: loss_against_size(seed))
    return loss(largest_trie(seed)) - teacher_loss(seed)


@compared(HELPS, implied=True)
def beats_ngram(seed: int) -> float:
    """The distilled trie predicts better than an n-gram model of the same size, which needs no teacher.

    Test loss of pruned Kneser-Ney, counted from the same text, minus the trie's. Its order is chosen on the
    development split. Its file leaves out the pointers and back-off weights that the trie's must hold. That
    favours the n-gram, which must be unpacked before use, and the trie's own settings are not searched. The
    trie inherits its teacher's loss, so the quick profile mostly measures how briefly the teacher was
    trained.
    """
    from ._trie import loss, ngram_loss, small_trie

    return ngram_loss() - loss(small_trie(seed))


@compared(HELPS, implied=True)
def zeckendorf_keys_help(seed: int) -> float:
    """Zeckendorf keys make a better trie than plain token keys.

    Test loss with one level for each token, minus that with one for each Zeckendorf term. The two share the
    teacher's predictions, the budget and all code.
    """
    from ._trie import loss, small_trie, token_trie

    return loss(token_trie(seed)) - loss(small_trie(seed))
