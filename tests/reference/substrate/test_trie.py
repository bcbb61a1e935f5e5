import copy
import struct
import zlib
from types import SimpleNamespace

import numpy as np
import pytest

from harness.reference.data import corpus
from harness.reference.golden.zeckendorf import decompose, from_digits
from harness.reference.igla.sampling import Sampling
from harness.reference.lm.architecture import Architecture
from harness.reference.lm.protocol import CheckFailed
from harness.reference.lm.scorer import score
from harness.reference.lm.tokens import ByteTokenizer, CharTokenizer
from harness.reference.lm.transformer import Transformer
from harness.reference.rivals.kneser_ney import kneser_ney, unigram
from harness.reference.substrate import trie_gather, trie_kernels
from harness.reference.substrate.trie import Trie
from harness.reference.substrate.trie_distill import distill
from harness.reference.substrate.trie_traffic import bytes_touched

BYTES = ByteTokenizer()
TRAIN, TEST = BYTES.encode(corpus().train[:40_000]), corpus().train[40_000:43_000]
STRANGE = np.concatenate(
    [BYTES.encode(TEST[:700] + "中文 😀\0"), np.random.default_rng(0).integers(256, size=99)]
)
TEACHER = kneser_ney(TRAIN, 256, 4)


@pytest.fixture(scope="module")
def content():
    return distill(TEACHER, BYTES, TRAIN, 20_000)


@pytest.fixture(scope="module", params=["zeckendorf", "tokens"])
def trie(request):
    return Trie.from_bytes(distill(TEACHER, BYTES, TRAIN, 20_000, keys=request.param))


class Plain:
    """The file as docs/trie.md describes it, read into dictionaries with Python's integers."""

    def __init__(self, content):
        size, self.width, _, nodes, entries = struct.unpack_from("<5I", content, 16)
        token = 1 if size <= 256 else 2
        node = -(-(16 + nodes.bit_length() + entries.bit_length()) // 8)
        sections = [(entries, token), (nodes, 1 if self.width else token), (entries, 1), (size, 1)]
        self.offsets, arrays = [36], []
        for count, each in [*sections, (size, -(-self.width // 8)), (nodes + 1, node)]:
            starts = [self.offsets[-1] + each * i for i in range(count)]
            arrays.append([int.from_bytes(content[at : at + each], "little") for at in starts])
            self.offsets.append(self.offsets[-1] + count * each)
        tokens, keys, codes, root, self.digits, words = arrays
        first = [divmod(word >> 16, 1 << nodes.bit_length()) for word in words]
        self.children = [{keys[c]: c for c in range(first[n][1], first[n + 1][1])} for n in range(nodes)]
        self.lists = [
            {tokens[e]: codes[e] for e in range(first[n][0], first[n + 1][0])} for n in range(nodes)
        ]
        self.weights = [((word + 2**15) % 2**16 - 2**15) / 3072 for word in words]
        self.root = -((np.array(root) + 1) ** 2) / 3072

    def keys(self, context):
        for token in context[::-1].tolist():
            if not self.width:
                yield token
                continue
            number = from_digits([self.digits[token] >> place & 1 for place in range(self.width)])
            yield from (2 * (index - 2) + (not rank) for rank, index in enumerate(decompose(number)))

    def path(self, context):
        nodes = [0]
        for key in self.keys(context):
            if key not in self.children[nodes[-1]]:
                break
            nodes.append(self.children[nodes[-1]][key])
        return nodes

    def row(self, context):
        row = self.root.copy()
        for node in self.path(context):
            row += self.weights[node]
            for token, code in self.lists[node].items():
                row[token] = -((code + 1) ** 2) / 3072
        return row


def agrees_with_a_plain_reading(trie, text):
    plain = Plain(trie.content.tobytes())
    expected = np.array([plain.row(text[: end + 1]) for end in range(len(text))])
    assert np.allclose(trie.predict(text, len(text)), expected, atol=1e-4)
    assert np.allclose(trie.predict(text, 7), expected[-7:], atol=1e-4)
    assert np.allclose(np.exp(expected).sum(axis=1), 1, atol=2e-4)
    for length in (1, 2, 30, len(text)):
        assert np.allclose(
            trie.log_probs(text[:length]), expected[range(length - 1), text[1:length]], atol=1e-4
        )
    index, found = trie_kernels.tabulate(trie.arrays), np.empty(len(text) - 1, np.float32)
    for levels in range(index.levels):  # as in a trie too large for all its levels to have jumps
        trie_kernels.log_probs(trie.arrays, index._replace(levels=levels), text, found)
        assert np.array_equal(found, trie.log_probs(text))


def test_lookups_agree_with_a_plain_reading_on_seen_and_unseen_text(trie):
    agrees_with_a_plain_reading(trie, STRANGE)


def test_a_vocabulary_of_thousands():
    words = corpus().train[:60_000].split()
    numbers = {word: number for number, word in enumerate(dict.fromkeys(words))}
    tokens = np.array([numbers[word] for word in words])
    tokenizer = CharTokenizer("\n" + "".join(map(chr, range(256, 256 + len(numbers)))))
    trie = Trie.from_bytes(distill(kneser_ney(tokens, tokenizer.vocab_size, 2), tokenizer, tokens, 60_000))
    agrees_with_a_plain_reading(trie, tokens[:200])
    assert (
        trie.log_probs(tokens).mean()
        > unigram(tokens, trie.vocab_size).predict(tokens, 1)[0, tokens].mean() + 1
    )


def test_search_finds_every_key_of_every_length():
    items = np.arange(0, 200, 2)
    for last in range(3, 95):
        keys = np.arange(2 * last + 4)
        places, lasts = np.full(len(keys), 3), np.full(len(keys), last)
        trie_kernels.search(items, keys, places, lasts, len(keys))
        assert np.array_equal(places, (keys // 2).clip(3, last))


def test_candidates_are_the_deepest_list_and_no_longer_than_top_k():
    trie = Trie.from_bytes(distill(TEACHER, BYTES, TRAIN, 20_000, top_k=3))
    plain = Plain(trie.content.tobytes())
    assert max(map(len, plain.lists)) == 3
    for context in (STRANGE[:end] for end in range(1, 800, 9)):
        tokens, chances = trie.candidates(context)
        assert set(tokens) == set(next(filter(None, (plain.lists[n] for n in plain.path(context)[::-1])), ()))
        assert np.allclose(np.log(chances), trie.predict(context)[0, tokens], atol=1e-4)
        assert (np.diff(chances) <= 0).all()


def test_more_bytes_bring_it_to_its_teacher_and_it_keeps_to_each_budget():
    losses = []
    for budget in (1_000, 3_000, 10_000, 100_000):
        made = distill(TEACHER, BYTES, TRAIN, budget)
        assert (0.97 * budget if budget < 100_000 else 0) < len(made) <= budget
        losses.append(score(Trie.from_bytes(made), BYTES, TEST).nats)
    assert losses == sorted(losses, reverse=True)
    assert losses[-1] == pytest.approx(score(TEACHER, BYTES, TEST).nats, abs=0.05)


def test_it_learns_from_the_teacher_and_not_from_the_text():
    teacher = unigram(BYTES.encode("xyzzy" * 99), 256)
    trie = Trie.from_bytes(distill(teacher, BYTES, TRAIN, 20_000))
    assert np.allclose(np.exp(trie.predict(TRAIN, 99)), np.exp(teacher.predict(TRAIN, 99)), atol=0.01)


@pytest.mark.parametrize("text", ["a", "ab", "a" * 5000, "abcabd" * 3000])
def test_tiny_and_repetitive_texts(text):
    tokens = BYTES.encode(text)
    trie = Trie.from_bytes(distill(kneser_ney(tokens, 256, 5), BYTES, tokens, 5000))
    agrees_with_a_plain_reading(trie, np.append(tokens[:60], STRANGE[-30:]))
    assert len(text) < 99 or -trie.log_probs(tokens).mean() < 0.01


def test_a_long_text_keeps_the_table_bounded_and_its_sums_right(monkeypatch):
    monkeypatch.setattr(trie_gather, "CHUNK", 512)
    rows = trie_gather.teacher_rows(TEACHER, BYTES, TRAIN)
    statistics = trie_gather.gather(rows, BYTES, TRAIN, "zeckendorf", 1000)
    most = trie_gather.CONTEXTS_PER_BYTE * 1000
    assert len(statistics.parents) <= max(most, 512)
    assert np.count_nonzero(statistics.mass) <= trie_gather.MASSES_PER_CONTEXT * max(most, 512) + 256
    expected = np.exp(TEACHER.predict(TRAIN, len(TRAIN)), dtype=np.float64).sum(axis=0)
    found = np.bincount(statistics.tokens, statistics.mass)
    # Small masses are rounded at random to 0 or to a unit, which adds at most unit × mass of variance.
    masses, counts = np.unique(statistics.mass[statistics.mass > trie_gather.THRESHOLD], return_counts=True)
    unit = masses[counts.argmax()]
    assert (abs(found - expected) <= 4 * np.sqrt(unit * expected) + unit).all()
    assert found.sum() == pytest.approx(expected.sum(), rel=1e-3)


def test_a_teacher_gives_the_same_rows_in_batches():
    model = Transformer(Architecture(context=24, width=16, heads=2, layers=1, feed_forward=32)).eval()
    plain = SimpleNamespace(window=model.window, predict=model.predict)
    batched, single = (next(trie_gather.teacher_rows(m, BYTES, TRAIN[:1500])) for m in (model, plain))
    assert batched.shape == (1500, 256)
    assert abs(batched - single).sum() < 0.01 * single.sum()


def test_generating_follows_the_likeliest_tokens_and_repeats_with_a_seed(trie):
    text = BYTES.encode("The ").tolist()
    for token in trie.generate(text[:], 60, Sampling(temperature=0)):
        assert token == trie.predict(text).argmax()
        text.append(token)
    first, second, other = (list(trie.generate([10], 40, Sampling(seed=seed))) for seed in (1, 1, 2))
    assert first == second != other


def test_the_lines_that_a_lookup_reads_are_counted(content):
    trie, plain = Trie.from_bytes(content), Plain(content)
    node_bytes = (plain.offsets[6] - plain.offsets[5]) // len(plain.weights)
    for end, touched in enumerate(bytes_touched(trie, STRANGE[:200]), 1):
        path = plain.path(STRANGE[:end])
        lines = {(plain.offsets[5] + node_bytes * n) // 64 for n in path}
        lines |= {(plain.offsets[1] + n) // 64 for n in path[1:]}
        assert 64 * len(lines) < touched <= 64 * 6 * len(path)


def test_a_whole_distribution_reads_the_root_and_every_entry_on_the_way(content):
    trie, plain, text = Trie.from_bytes(content), Plain(content), STRANGE[:200]
    firsts = np.cumsum([1, *map(len, plain.lists)])
    for end, touched in enumerate(bytes_touched(trie, text, whole=True), 1):
        path = plain.path(text[:end])
        entries = [entry for node in path for entry in range(firsts[node], firsts[node + 1])]
        places = [plain.offsets[section] + entry for section in (0, 2) for entry in entries]
        lines = {place // 64 for place in [*places, *range(plain.offsets[3], plain.offsets[4])]}
        assert 64 * len(lines) < touched <= 64 * (len(lines) + 4 * len(path))
    assert (bytes_touched(trie, text, whole=True) > bytes_touched(trie, text)).all()


def test_a_file_is_mapped_and_copies_as_its_bytes(content, tmp_path):
    (tmp_path / "a.trie").write_bytes(content)
    loaded = Trie.load(tmp_path / "a.trie")
    assert isinstance(loaded.content.base, np.memmap)
    assert np.shares_memory(loaded.arrays.nodes, loaded.content)
    assert np.array_equal(
        copy.deepcopy(loaded).log_probs(STRANGE), Trie.from_bytes(content).log_probs(STRANGE)
    )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda good: b"", "it is empty"),
        (lambda good: good[:20], "truncated, with only 20"),
        (lambda good: good[:-1], "truncated"),
        (lambda good: good + b"\n", "damaged, with"),
        (lambda good: b"PK" + good, "not a trie"),
        (lambda good: good[:8] + b"\2" + good[9:], "version 2"),
        (lambda good: good[:28] + b"\xff" * 4 + good[32:], "impossible sizes"),
        (lambda good: good[:999] + bytes([good[999] ^ 1]) + good[1000:], "checksum"),
    ],
)
def test_a_damaged_file_is_refused(content, tmp_path, damage, message):
    (tmp_path / "a.trie").write_bytes(damage(content))
    with pytest.raises(ValueError, match=f"cannot load .*a.trie: .*{message}"):
        Trie.load(tmp_path / "a.trie")


@pytest.mark.parametrize(
    ("section", "message"),
    [(1, "impossible key"), (4, "no Zeckendorf"), (5, "out of order"), (6, "tokenizer")],
)
def test_damage_under_a_right_checksum_is_refused(content, section, message):
    at = Plain(content).offsets[section] + 2
    body = content[16:at] + b"\xff" * 9 + content[at + 9 :]
    with pytest.raises(ValueError, match=message):
        Trie.from_bytes(content[:12] + zlib.crc32(body).to_bytes(4, "little") + body)


def test_the_least_budget_gives_the_root_alone():
    with pytest.raises(ValueError, match="too small: the root and the tokenizer alone take") as refusal:
        distill(None, BYTES, TRAIN, 100)
    least = int(str(refusal.value).split()[-1])
    trie = Trie.from_bytes(distill(TEACHER, BYTES, TRAIN, least))
    assert (trie.nbytes, len(trie.arrays.keys)) == (least, 1)
    agrees_with_a_plain_reading(trie, STRANGE[-120:])


class Unnormalised:
    window = 64

    def predict(self, tokens, count):
        return np.zeros((count, 256))


def test_bad_input_is_named(trie):
    for call, message in [
        (lambda: trie.predict([1, 256]), "outside the trie's vocabulary"),
        (lambda: trie.log_probs([1, 2, -1]), "outside the trie's vocabulary"),
        (lambda: trie.candidates([300]), "outside the trie's vocabulary"),
        (lambda: trie.predict([]), "one or more tokens"),
        (lambda: trie.log_probs([0.5]), "as integers"),
        (lambda: trie.predict([1], 2), "last 2 of 1"),
        (lambda: distill(TEACHER, BYTES, [999], 5000), "from 0 to 255"),
        (lambda: distill(TEACHER, BYTES, TRAIN, 10**9), "over the limit"),
        (lambda: distill(TEACHER, BYTES, TRAIN, 5000, top_k=0), "top-k"),
        (lambda: distill(TEACHER, BYTES, TRAIN, 5000, keys="hash"), "keys must be"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    with pytest.raises(CheckFailed, match="sums to 256"):
        distill(Unnormalised(), BYTES, TRAIN, 5000)
