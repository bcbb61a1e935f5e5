import math
from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.reference.board import features, lexicon, polymer
from harness.reference.board.as_written import Listing, TwoLayers
from harness.reference.board.codes import Codes, Reading
from harness.reference.board.learner import CHAT, Board, chat_board
from harness.reference.board.polymer import Interaction
from harness.reference.board.rivals import NaiveBayes, OnlineSoftmax, nearest_answers
from harness.reference.board.rules import Feedback, Rule
from harness.reference.board.sponge import CELLS, Sponge, address
from harness.reference.board.topology import betti_numbers
from harness.reference.board.words import plain, words
from harness.reference.data.dialogue import dialogue

PHI = 1.618033988749895
FACTS = dialogue()
ANSWERS = sorted({answer for _, answer in FACTS.train})


def accuracy(learner, lessons):
    for lesson in lessons:
        learner.teach(*lesson)
    return np.mean([learner.reply(prompt) == answer for prompt, answer in FACTS.test])


@settings(derandomize=True, deadline=None)
@given(st.builds(Interaction, st.text(), st.text(), st.sampled_from(Feedback), st.text(), st.text()))
def test_polymers_are_lossless_and_use_twelve_letters(interaction):
    letters = polymer.fold(interaction)
    assert set(letters) <= set("ABCDEFGHIJKL")
    assert polymer.unfold(letters) == interaction


def test_addresses_are_the_cells_of_the_sponge():
    def solid(point):
        return all([v // 3**level % 3 for v in point].count(1) < 2 for level in range(3))

    assert sorted(map(address, range(CELLS))) == [point for point in np.ndindex(27, 27, 27) if solid(point)]
    assert CELLS == 8000


def test_betti_numbers_of_known_solids():
    cube = list(np.ndindex(3, 3, 3))
    assert betti_numbers(cube) == (1, 0, 0)
    assert betti_numbers([p for p in cube if p != (1, 1, 1)]) == (1, 0, 1)
    assert betti_numbers([p for p in cube if p[:2] != (1, 1)]) == (1, 1, 0)
    assert betti_numbers([p for p in cube if p[0] != 1]) == (2, 0, 0)
    # The genus of the order-n sponge is (21·20ⁿ + 38·8ⁿ − 59)/133.
    assert betti_numbers([address(cell) for cell in range(CELLS)])[1] == (21 * 20**3 + 38 * 8**3 - 59) // 133


def test_a_full_sponge_replaces_the_record_left_alone_longest():
    sponge = Sponge(CHAT)
    sponge.write(Interaction("replayed", "", answer="a"), 1)
    for now in range(2, CELLS + 1):
        sponge.write(Interaction(f"p{now}", ""), now)
    sponge.replay(CELLS, Random(0))
    sponge.write(Interaction("new", ""), CELLS + 1)
    assert (len(sponge), sponge[0].prompt, sponge[1].prompt) == (CELLS, "replayed", "new")


def test_replay_draws_in_proportion_to_strength_and_restores_it():
    sponge = Sponge(Rule(replays=6000))
    for prompt, now in (("old", 1), ("new", 11)):
        sponge.write(Interaction(prompt, "", answer="a"), now)
    assert sponge.strengths(11) == pytest.approx([PHI ** (-10 / 6.18), 1], rel=1e-4)
    drawn = Counter(record.prompt for record in sponge.replay(11, Random(0)))
    assert drawn["old"] / drawn["new"] == pytest.approx(PHI ** (-10 / 6.18), rel=0.08)
    assert sponge.strengths(11).tolist() == [1, 1]


@pytest.mark.parametrize(("decay", "reply"), [(False, "Paris"), (True, "")])
def test_pruning_drops_the_record_and_only_the_variant_drops_the_answer(decay, reply):
    board = Board(Codes(), Rule(replays=0, answers_decay=decay))
    board.teach("capital of France", "Paris")
    for turn in range(1, 15):
        board.ask(f"chatter {turn}")
        assert any(record.answer for _, record in board.sponge.newest_first()) == (turn <= 12)
    assert [record.prompt for record in board.recent] == [f"chatter {turn}" for turn in range(9, 15)]
    assert board.reply("capital of France") == reply


@pytest.mark.parametrize("reading", [Reading(False, 0.5), Reading(True, 2)])
def test_the_delta_rule_matches_its_formula(reading):
    board = Board(Codes(0, reading), Rule(replays=0))
    assert not board.weights.vocabulary.codes
    assert board.reply("red apple") == ""
    expected = np.zeros((2, 618))
    for prompt, row, feedback, factor in [
        ("red apple", 0, Feedback.CORRECTION, PHI**2),
        ("red car", 1, Feedback.NEUTRAL, 1),
        ("green apple", 0, Feedback.CORRECTION, PHI**2),
    ]:
        board.learn(prompt, "", feedback, "ab"[row])
        x = sum(board.weights.vocabulary.codes[word] for word in prompt.split())
        x *= reading.length / np.linalg.norm(x)
        predicted = expected @ x
        if reading.softmax:
            powers = np.exp(predicted) * [1, prompt != "red apple"]  # at first "b" is not an answer
            predicted = powers / (1 + powers.sum())
        expected += factor / PHI * np.outer(np.eye(2)[row] - predicted, x)
    assert board.weights.matrix == pytest.approx(expected, abs=1e-6)


def test_the_proposed_board_does_not_overshoot():
    facts, board = dialogue(), Board(Codes())
    for pair in facts.stream(0):
        board.teach(*pair)
    assert sum(board.reply(prompt) == answer for prompt, answer in facts.test) > 0.9 * len(facts.test)


def test_words_in_several_scripts():
    assert words("What's 2+2.5, C#?") == ["what", "s", "2", "+", "2.5", "c", "#"]
    assert words("भारत की राजधानी?") == ["भारत", "की", "राजधानी"]
    assert words("日本の首都は？🗼") == [*"日本の首都は", "🗼"]
    assert plain("CAFE\u0301  Straße!") == plain("café strasse")
    assert len({plain(text) for text in ("?", "!", "2-2", "2*2", "2.2", "2 2", "🙂", "🙁")}) == 8


def test_the_synthetic_splits_share_no_prompt():
    prompts = [plain(prompt) for prompt, _ in FACTS.train + FACTS.validation + FACTS.test]
    assert len(set(prompts)) == len(prompts)
    assert sorted(FACTS.stream(1)) == sorted(FACTS.train) != FACTS.stream(1)


def test_the_chat_learns_paraphrases():
    assert accuracy(chat_board(), FACTS.stream(0)[:1200]) > 0.95


def test_one_correction_holds_among_prompts_that_share_their_words():
    board, question = chat_board(), "what is the secret code of the locker number {} in the main hall"
    for number in range(100):
        board.teach(question.format(number), "unassigned")
    for number in range(100):
        board.teach(question.format(number), f"code {number}")
        assert board.reply(question.format(number)) == f"code {number}"
    assert all(board.reply(question.format(number).upper()) == f"code {number}" for number in range(100))
    assert sum(board.reply(f"code of locker {number}") == f"code {number}" for number in range(100)) >= 95
    assert board.reply(question.format(777)) == ""


def test_a_taught_answer_outlasts_its_record():
    board = chat_board()
    board.teach("what is the capital of France", "Paris")
    for turn in range(CELLS):
        board.ask(f"{turn}")
    assert all(not record.answer for _, record in board.sponge.newest_first())
    assert board.reply("tell me the capital of France") == "Paris"


def test_the_index_agrees_with_brute_force():
    found = [features.features(prompt) for prompt, _ in FACTS.stream(0)[:60]]
    one_by_one, packed = features.Index(), features.Index()
    for number, each in enumerate(found):
        one_by_one.add(number, each)
    packed.add_packed(range(60), [each.packed() for each in found])
    counts, asked = Counter(h for each in found for h in each.hashes), found[-1]
    weights = {
        h: w * math.log(62 / counts[h]) / math.log(62)
        for h, w in zip(asked.hashes, asked.weights, strict=True)
    }
    expected = [sum(weights.get(h, 0) for h in each.hashes) for each in found]
    for index in (one_by_one, packed):
        assert index.search(asked, 60)[0] == pytest.approx(expected)


def test_prompts_with_the_same_hash_stay_apart(monkeypatch):
    monkeypatch.setattr(features, "_hash", lambda text: len(text))
    board = chat_board()
    board.teach("collide a", "1")
    board.teach("collide b", "2")
    features.features.cache_clear()
    assert (board.reply("collide a"), board.reply("collide b")) == ("1", "2")
    features.features.cache_clear()


def test_a_full_board_refuses_new_prompts_and_still_takes_corrections(monkeypatch):
    monkeypatch.setattr(lexicon, "MAX_LESSONS", 1)
    board = chat_board()
    board.teach("one", "1")
    with pytest.raises(ValueError, match="full"):
        board.teach("two", "2")
    board.teach("one", "uno")
    assert list(board.weights) == [("one", "uno")]


def test_the_listing_keeps_zero_weights_and_its_sign_lowers_the_right_answer():
    printed, embedded = Listing(), Listing(embedding_sum=1)
    for listing in (printed, embedded):
        listing.teach("hello", "a")
        listing.teach("hello", "b")
    assert printed.weights == {"hello": {"a": 0, "b": 0}}
    assert embedded.weights["hello"] == pytest.approx({"a": 1 / PHI, "b": -1 / PHI})


def test_two_layers_learn_only_from_random_weights():
    zero = TwoLayers(ANSWERS, 0)
    assert accuracy(zero, FACTS.stream(0)[:200]) == 1 / len(ANSWERS)
    assert not zero.first.any() and not zero.second.any()
    assert accuracy(TwoLayers(ANSWERS, 0, spread=0.1), FACTS.stream(0)) > 0.5


def test_naive_bayes_by_hand():
    rival = NaiveBayes(["a", "b", "never taught"], smoothing=1)
    for prompt, answer in [("x x y", "a"), ("y", "b"), ("y z", "b")]:
        rival.teach(prompt, answer)
    # For "x": 1/3 · 3/6 against 2/3 · 1/6. For "x y": those times 2/6 and 3/6, a tie that "z" breaks.
    assert [rival.reply(prompt) for prompt in ("x", "x y z", "unseen")] == ["a", "b", "b"]


def test_online_softmax_learns():
    assert accuracy(OnlineSoftmax(ANSWERS), FACTS.stream(0)) > 0.9


def test_neighbours_vote_by_cosine():
    taught, asked = np.array([[1, 0], [0.8, 0.6], [0.6, 0.8]]), np.array([[1.0, 0]])
    assert [nearest_answers(taught, "abb", asked, k) for k in (1, 2, 3)] == [["a"], ["a"], ["b"]]
