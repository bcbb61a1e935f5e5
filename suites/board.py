"""Φ-Board: a model that starts blank and is said to learn everything from its users' corrections.

The verdicts concern the board as proposed: 618-dimensional codes, the delta rule at rate 1/φ with
corrections at φ², and three replays after each interaction. The proposal leaves open the form of the
prediction and the length of the input, so it gets those that suit it best on CLINC150's validation split: a
softmax, and √2. The reading with linear errors, and the chat's default, are evidence. The full profile
teaches CLINC150, and the quick one a synthetic stream of facts. The simulated user corrects each wrong reply.
Every test prompt is a paraphrase that was never taught.
"""

import importlib.util
import math
from collections.abc import Callable
from functools import partial

from harness import Table, about, at_least, at_most, claim, evidence, exactly, settings, skip
from harness.reference.board import polymer, rules, sponge
from harness.reference.board.as_written import Listing, TwoLayers
from harness.reference.board.codes import LINEAR, SOFTMAX
from harness.reference.board.polymer import Interaction
from harness.reference.board.rivals import Majority
from harness.reference.board.rules import PROPOSED, Factors, Feedback, Rule
from harness.reference.golden import PHI

from . import _board_scenes as scenes
from . import _board_trials as trials
from ._board_trials import BOARDS, MASTERY, PARITY, PROPOSAL, Maker, proposed, rule_score, score

HELPS = at_least(0.5)
AWKWARD = [
    "",
    " ",
    "\0\t\r\n",
    "ÿ\uffff",
    "naïve Ελληνικά 中文 العربية",
    "👩‍👩‍👧 \U0010ffff",
    "'); DROP TABLE x; --",
]


def _by_board(measure: Callable[[Maker], float], column: str) -> Callable[[], Table]:
    return lambda: Table(["learner", column], [[name, measure(make)] for name, make in BOARDS.items()])


@claim(at_most(0.001), source="Φ-Board, principles")
def constants() -> float:
    """The rate, time constant, correction factor and threshold are 0.618, 6.18, 2.618 and 0.382.

    The largest error of the four against 1/φ, 10/φ, φ² and 1/φ², as the board uses them. The board is given
    these values, so this checks only the printed decimals.
    """
    used = PROPOSED.rate, PROPOSED.tau, PROPOSED.factors.correction, PROPOSED.threshold
    return max(abs(value - said) for value, said in zip(used, (0.618, 6.18, 2.618, 0.382), strict=True))


@claim(about(0.382, margin=0.001), source="Φ-Board, memory")
def conjugate() -> float:
    """The pruning threshold, 0.382, is the golden-ratio conjugate.

    The conjugate is the other root of x² = x + 1, which is 1 − φ. The threshold is its square.
    """
    evidence("its square", (1 - PHI) ** 2)
    return abs(1 - PHI)


@claim(about(2.618, margin=0.001), unit="×", source="Φ-Board, formal rule", tolerance=1e-4)
def correction_factor(factors: Factors = rules.FORMAL) -> float:
    """Under the formal rule η·φ^(c+1), a correction moves the weights 2.618 times as far as a neutral turn.

    Measured on a blank board's weights. A correction has c = −1, so it gets the smallest step, and φ²
    goes to praise.
    """
    written = {"table": rules.TABLE, "η·φ^r": rules.IMPORTANCE, "η·φ^(c+1)": rules.FORMAL}
    steps = {name: [scenes.step_taken(each, c) for c in Feedback] for name, each in written.items()}
    rows = [[name, *three, three[0] / three[1]] for name, three in steps.items()]
    evidence("three rules", Table(["rule", "correction", "neutral", "praise", "correction / neutral"], rows))
    return scenes.step_taken(factors, Feedback.CORRECTION) / scenes.step_taken(factors, Feedback.NEUTRAL)


correction_factor.must_pass(factors=rules.TABLE)


@claim(at_least(618), unit="interactions", source="Φ-Board, memory", implied=True)
def memory_lifetime(tau: float = rules.TAU) -> float:
    """A memory that is not replayed lasts for 618 interactions.

    Implied by "long-term", and by the promise of parity after 618. Counted on a running board, until the
    record is pruned. What it taught stays in the weights.
    """
    evidence("with replay", lambda: scenes.lifetime(PROPOSED))
    return scenes.lifetime(Rule(replays=0, tau=tau))


memory_lifetime.must_pass(tau=51 * rules.TAU)


@claim(exactly(1), unit="loops", source="Φ-Board, principles")
def sponge_loops(order: int = sponge.ORDER) -> float:
    """The first homology of the memory sponge has dimension 1.

    The first Betti number of the cells' union, from its Euler characteristic, pieces and cavities.
    """
    from harness.reference.board.topology import betti_numbers

    found = {n: betti_numbers([sponge.address(cell, n) for cell in range(20**n)]) for n in range(order + 1)}
    rows = [[n, 20**n, *numbers] for n, numbers in found.items()]
    evidence("by order", Table(["order", "cells", "pieces", "loops", "cavities"], rows))
    return found[order][1]


@claim(exactly(0), unit="interactions", source="Φ-Board, memory")
def polymer_round_trip(alphabet: str = polymer.ALPHABET) -> float:
    """An interaction can be stored as a sequence over 12 letters.

    The interactions that come back changed, or that need another letter, among the whole dialogue and some
    awkward texts. The proposal defines no code, and any alphabet of two letters or more has one, so a pass
    shows only that ours is lossless.
    """
    pairs = [*trials.data().train, *((first, second) for first in AWKWARD for second in AWKWARD)]
    turns = [Interaction(p, a[::-1], Feedback(n % 3 - 1), a, p[:2]) for n, (p, a) in enumerate(pairs)]
    folded = [polymer.fold(turn) for turn in turns]
    evidence("interactions", len(turns))
    evidence("letters used", len(set("".join(folded))))
    return sum(
        polymer.unfold(letters) != turn or not set(letters) <= set(alphabet)
        for turn, letters in zip(turns, folded, strict=True)
    )


polymer_round_trip.must_fail(alphabet=polymer.ALPHABET[:11])


@claim(at_least(50), unit="%", source="Φ-Board, listing", tolerance=1)
def listed_rule_learns(seed: int) -> float:
    """The proposal's listing learns to answer.

    As printed, but without its replay, which never returns. Its embeddings are zero, so no weight ever
    changes, and a tie gives the first answer ever seen with the prompt's first known word. With that mended,
    its sign lowers the right answer after each mistake.
    """
    mended = {"embeddings": Listing(embedding_sum=1), "embeddings and sign": Listing(1, mistake=1)}
    columns = ["mended", "accuracy, %"]
    evidence("mended", lambda: Table(columns, [[name, score(each, seed)] for name, each in mended.items()]))
    return score(Listing(), seed)


@claim(HELPS, unit="points", source="Φ-Board, initial state", tolerance=0.5)
def zero_network_learns(seed: int, spread: float = 0) -> float:
    """A network whose weights all start at zero learns.

    Test accuracy of two layers, minus that of the majority answer. Each layer's gradient is a multiple of
    the other's weights, so only the last bias moves. The control is the proposal's other option, small
    random weights.
    """
    network = TwoLayers(trials.answers(), seed, spread)
    gain = score(network, seed) - score(Majority(), seed)
    evidence("largest weight after training", max(abs(network.first).max(), abs(network.second).max()))
    return gain


zero_network_learns.must_pass(spread=0.1)


@claim(HELPS, unit="points", source="Φ-Board, summary", tolerance=3)
def learns_from_nothing(seed: int, rule: Rule = PROPOSED) -> float:
    """A blank board learns to answer from conversation alone.

    Test accuracy after 6,180 interactions, or the whole stream if it is shorter, minus that of the majority
    answer. That is a low bar: the curves show the ordinary rivals.
    """
    if rule == PROPOSED:
        evidence("learning curves", lambda: trials.learning_curves(seed))
        if settings().profile == "full":  # both were chosen on CLINC150
            evidence("choice of the reading", trials.readings)
            evidence("choice of the chat's default", trials.chat_settings)
    return rule_score(seed, rule) - score(Majority(), seed)


learns_from_nothing.must_fail(rule=Rule(rate=0))


@claim(at_most(0.9), unit="×", source="Φ-Board, principles", tolerance=0.1, seeds=20, full_only=True)
def corrections_unlearn_faster(seed: int) -> float:
    """With the factor φ², fewer corrections change a taught answer.

    A user teaches a new answer in one phrasing after another, until most test paraphrases get it. The
    corrections that this takes at factor φ², over those at factor 1, from the same trained board. Full only,
    because it is slow. A larger step is expected to take fewer corrections, and no other factor is tried, so
    a pass does not single out φ².
    """
    factors = (rules.CORRECTION_FACTOR, 1)
    golden, even = scenes.relearning(seed, factors)

    def table() -> Table:
        readings = {"softmax": [golden, even], "linear": scenes.relearning(seed, factors, LINEAR)}
        rows = [
            [name, f, *one] for name, both in readings.items() for f, one in zip(factors, both, strict=True)
        ]
        return Table(["errors", "factor", "corrections", "for one prompt", "harm to others, points"], rows)

    evidence("corrections and harm", table)
    return golden.corrections / even.corrections


@claim(HELPS, unit="points", source="Φ-Board, principles", tolerance=1, seeds=20)
def replay_helps(seed: int) -> float:
    """Replay in proportion to φ^(−t/6.18) improves accuracy.

    Against a board that spends the same three extra updates on the interaction at hand, and keeps no other.
    """
    repeat = Rule(tau=1e-3)
    arms = {
        "as proposed": PROPOSED,
        "no replay, equal updates": repeat,
        "no replay, one update": Rule(replays=0),
        "uniform replay": Rule(tau=math.inf),
        "eight replays, about the listing's number": Rule(replays=8),
    }

    def table() -> Table:
        readings = {"softmax": SOFTMAX} | ({"linear": LINEAR} if settings().profile == "full" else {})
        rows = [
            [name, *(rule_score(seed, rule, r) for r in readings.values())] for name, rule in arms.items()
        ]
        return Table(["replay", *(f"{name} errors, %" for name in readings)], rows)

    evidence("kinds of replay", table)
    return rule_score(seed) - rule_score(seed, repeat)


@claim(at_most(0.5), unit="points", source="Φ-Board, principles", implied=True, tolerance=1, seeds=20)
def phi_is_best(seed: int) -> float:
    """The golden rate, decay and threshold are as good as any others.

    Test accuracy of the best of 15 settings, chosen on the validation split, minus that of the proposal's.
    Any rate can be made the best by the length of the input, which was chosen to suit 1/φ. So it is the
    decay and the threshold that are on trial.
    """
    found = trials.sweep()
    best = max(found, key=found.__getitem__)
    rows = [[rule.rate, rule.tau, rule.threshold, accuracy] for rule, accuracy in found.items()]
    evidence("sweep", Table(["rate", "τ", "threshold", "validation accuracy, %"], rows))
    evidence("best", f"rate {best.rate:.3g}, τ {best.tau:.3g}, threshold {best.threshold:.3g}")
    return rule_score(seed, best) - rule_score(seed)


@claim(at_least(50), unit="points", source="Φ-Board, summary", tolerance=10, seeds=40)
def keeps_only_reinforced(seed: int, reinforce: bool = True, decay: bool = False) -> float:
    """The board retains only what is reinforced.

    Twelve answers are taught. For 1,236 interactions, every second one repeats a lesson of six of them, and
    the rest teach other answers. Then the recall of those six, minus that of the other six. The curves add
    the reading in which an answer is erased with its last record. That board forgets by construction, so it
    is a control. It cannot be the one that becomes an expert: its test accuracy is evidence.

    As proposed, pruning erases no answer: later lessons overwrite it, as they do in plain online softmax. So
    a pass shows ordinary forgetting, and nothing about φ.
    """
    if reinforce and not decay:
        curves = partial(scenes.forgetting_curves, seed)
        evidence("reinforced answers", lambda: curves()["reinforced answers"])
        evidence("unreinforced answers", lambda: curves()["unreinforced answers"])
        evidence("test accuracy if answers decay, %", lambda: rule_score(seed, scenes.DECAYING))
    board = proposed(seed, scenes.DECAYING if decay else PROPOSED)
    kept, dropped = scenes.recall(board, seed, reinforce)[2 * PARITY]
    return kept - dropped


keeps_only_reinforced.must_fail(reinforce=False)
keeps_only_reinforced.must_pass(decay=True)


@claim(at_least(90), unit="%", source="Φ-Board, summary", tolerance=3, seeds=40)
def adapts_per_user(seed: int, shared: bool = False) -> float:
    """Two users who teach conflicting answers each get their own.

    Both teach the same prompts about ten answers, for up to 618 interactions each, and never agree. The
    proposal names no mechanism, so each has a board. The control shares one. Separate boards cannot conflict,
    so a pass shows only that a board can learn ten answers.
    """
    evidence("boards", _by_board(lambda make: scenes.two_users(make, seed, shared), "accuracy, %"))
    return scenes.two_users(BOARDS[PROPOSAL], seed, shared)


adapts_per_user.must_fail(shared=True)


@claim(at_least(91.0), unit="%", source="Φ-Board, summary", proxy=True, full_only=True, tolerance=3)
def human_parity(seed: int) -> float:
    """After 618 interactions, the board reaches human parity.

    A proxy, and an easier bar: the 91.0% that CLINC150's paper gives for a linear SVM, which was trained on
    all 15,000 prompts.
    """
    evidence("boards", _by_board(lambda make: score(make(seed), seed, PARITY), "accuracy, %"))
    return score(proposed(seed), seed, PARITY)


@claim(HELPS, unit="points", source="Φ-Board, summary", proxy=True, full_only=True, tolerance=3)
def beats_pretrained(seed: int) -> float:
    """After 6,180 interactions, the board surpasses any pretrained language model.

    A proxy: test accuracy minus that of nearest neighbours over all-MiniLM-L6-v2, a frozen encoder of 23M
    parameters, given the same interactions.
    """
    if importlib.util.find_spec("transformers") is None:
        skip("it needs transformers: pip install 'claim-harness[hf]'")
    rival = trials.pretrained_score(seed)
    evidence("nearest neighbours, %", rival)
    evidence("boards", _by_board(lambda make: score(make(seed), seed, MASTERY), "accuracy, %"))
    return rule_score(seed) - rival
