<?xml version="1.0" encoding="utf-8"?>
<testsuites name="claim-harness" time="3209.321" tests="100" failures="37" errors="0" skipped="4">
  <testsuite name="bandwidth" tests="12" failures="3" errors="0" skipped="0">
    <testcase classname="bandwidth" name="fp16_35b" time="0.000">
      <system-out>35 billion parameters take 70 GB in float16.
Source: Zeckendorf inference, premise
Sampling: exact: one evaluation
Claimed: = 70 GB
Measured: 70
Verdict: pass
Cost: 66.26 µs, 659 MB at peak
Reproduce: harness run --suite bandwidth -k bandwidth.fp16_35b --profile full</system-out>
    </testcase>
    <testcase classname="bandwidth" name="token_rate_cap" time="0.000">
      <system-out>At 100 GB a second, fetching them for every token caps decoding at about 1.4 tokens a second.
Source: Zeckendorf inference, premise
Method: That is for one sequence and a dense model. A batch shares each fetch.
Sampling: exact: one evaluation
Claimed: 1.4 ± 0.14 tokens/s
Measured: 1.429
Verdict: pass
Cost: 34.57 µs, 105 MB at peak
Reproduce: harness run --suite bandwidth -k bandwidth.token_rate_cap --profile full</system-out>
    </testcase>
    <testcase classname="bandwidth" name="kv_cache" time="0.011">
      <system-out>Llama-7B fetches about 1 GB of keys and values for a token, 2,000 tokens in.
Source: Zeckendorf inference, piece 1
Method: Counted over one step of the transformer at Llama-7B's shape, in float16.
Sampling: exact: one evaluation
Claimed: 1 ± 0.1 GB
Measured: 1.049
Verdict: pass
GB of weights in the same step: 13.21
share of the step's bytes, %: 7.352
Cost: 10.97 ms, 659 MB at peak
Reproduce: harness run --suite bandwidth -k bandwidth.kv_cache --profile full</system-out>
    </testcase>
    <testcase classname="bandwidth" name="lm_head" time="0.004">
      <system-out>Llama-7B fetches about 260 MB of its head for every token.
Source: Zeckendorf inference, piece 2
Method: Counted over the same step.
Sampling: exact: one evaluation
Claimed: 260 ± 26 MB
Measured: 262.1
Verdict: pass
share of the step's bytes, %: 1.838
Cost: 4.174 ms, 659 MB at peak
Reproduce: harness run --suite bandwidth -k bandwidth.lm_head --profile full</system-out>
    </testcase>
    <testcase classname="bandwidth" name="compression_to_8gb" time="0.000">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>Fitting 35 billion parameters in 8 GB is about 4.4 times smaller than float16.
Source: Zeckendorf inference, 35B in 8 GB
Method: The proposal divides parameters by bytes, which leaves out the two bytes of each parameter.
Sampling: exact: one evaluation
Claimed: 4.4 ± 0.44 ×
Measured: 8.75
Verdict: fail
parameters per byte: 4.375
Cost: 55.2 µs, 659 MB at peak
Reproduce: harness run --suite bandwidth -k bandwidth.compression_to_8gb --profile full</system-out>
    </testcase>
    <testcase classname="bandwidth" name="four_bit_fits_8gb" time="0.000">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>At four bits each, 35 billion parameters fit in 8 GB.
Source: Zeckendorf inference, 35B in 8 GB
Method: The codes alone, without the scales that any four-bit format needs.
Sampling: exact: one evaluation
Claimed: ≤ 8 GB
Measured: 17.5
Verdict: fail
GB as int4, with its scales: 19.69
bits for each parameter in 8 GB: 1.829
Cost: 79.48 µs, 659 MB at peak
Reproduce: harness run --suite bandwidth -k bandwidth.four_bit_fits_8gb --profile full</system-out>
    </testcase>
    <testcase classname="bandwidth" name="compression_to_100mb" time="0.000">
      <system-out>Fitting them in 100 MB is 700 times smaller than float16.
Source: Zeckendorf inference, 35B in 8 GB
Sampling: exact: one evaluation
Claimed: = 700 ×
Measured: 700
Verdict: pass
bits for each parameter: 0.02286
Cost: 53.09 µs, 659 MB at peak
Reproduce: harness run --suite bandwidth -k bandwidth.compression_to_100mb --profile full</system-out>
    </testcase>
    <testcase classname="bandwidth" name="decoding_is_memory_bound" time="32.343">
      <system-out>A matrix-vector product far beyond the cache runs at the speed of memory.
Source: Zeckendorf inference, premise
Method: Bytes per second of a product, over those of a kernel that only reads. The faster of our float16 product and NumPy's float32 one counts, since on older processors ours is held up by widening its weights. Each matrix is at least eight times the last-level cache, and all use every core.
Sampling: timed alone, in up to 10 fresh processes, until the 95% interval decides
Claimed: ≥ 0.7 of read bandwidth
Measured: 1.052 [0.8334, 1.27]
Verdict: pass
Samples: 1.102; 1.045; 1.009
Cost: 32.34 s, 3,310 MB at peak
Reproduce: harness run --suite bandwidth -k bandwidth.decoding_is_memory_bound --profile full</system-out>
    </testcase>
    <testcase classname="bandwidth" name="flops_are_the_wrong_axis" time="9.815">
      <system-out>Five times less arithmetic over the same bytes makes that product no faster.
Source: Zeckendorf inference, premise
Method: One float32 kernel multiplies every column, or a fifth of them while it still reads the rest. The evidence has a plain read too, which bounds what any cut in arithmetic could gain.
Sampling: timed alone, in up to 10 fresh processes, until the 95% interval decides
Claimed: ≤ 1.2 ×
Measured: 1.009 [1.003, 1.016]
Verdict: pass
Samples: 1.009; 1.008; 1.011
Cost: 9.815 s, 454 MB at peak
Reproduce: harness run --suite bandwidth -k bandwidth.flops_are_the_wrong_axis --profile full</system-out>
    </testcase>
    <testcase classname="bandwidth" name="trie_bytes_per_token" time="135.527">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>A lookup in the trie fetches about 1 KB, at a vocabulary of 32,000.
Source: Zeckendorf inference, piece 2
Method: The mean over unseen text of the distinct cache lines that the descent, the leaf's candidates and the back-off read, with none left from the token before. The trie is distilled from a trigram model, over 100,000 words. Fewer words make a shallower trie that reads less, so the quick profile would flatter it. The table sets every method's whole cost beside its loss, on the byte-level teacher.

The proposal's lookup has no back-off. The count moves with the sample, the amount of text and the 64 candidates that a node may list, so a value within a few percent of the target settles little.
Sampling: exact: one evaluation
Marks: full-only
Claimed: ≤ 1,100 bytes
Measured: 1,109
Verdict: fail
bytes in the trie: 677,402
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 135.5 s, 2,478 MB at peak
Reproduce: harness run --suite bandwidth -k bandwidth.trie_bytes_per_token --profile full</system-out>
    </testcase>
    <testcase classname="bandwidth" name="state_bytes_per_token" time="1.725">
      <system-out>With a context state in place of keys and values, 32 layers fetch about 10 KB of context for a token.
Source: Zeckendorf inference, piece 1
Method: Counted over one step of a 32-layer model with 700 bits in each layer. As with the key-value cache, the weights that write and read the state are left out. The state's size is a choice, so this shows only that the step reads no other context, and not that 700 bits a layer would serve Llama-7B.
Sampling: exact: one evaluation
Claimed: ≤ 11,000 bytes
Measured: 2,816
Verdict: pass
MB of weights that write and read it, at Llama-7B's width: 183.4
GB of Llama-7B's other weights, which it still fetches: 8.92
Cost: 1.725 s, 630 MB at peak
Reproduce: harness run --suite bandwidth -k bandwidth.state_bytes_per_token --profile full</system-out>
    </testcase>
    <testcase classname="bandwidth" name="generator_bytes_per_token" time="0.013">
      <system-out>With generated weights, Llama-7B fetches about 1 MB of its matrices for a token.
Source: Zeckendorf inference, piece 3
Method: Counted over one product with each of its matrices, each from a seed of 32 units, as in compression.generator_learns. A seed's size is a choice: this shows that the path fetches nothing else, and says nothing of what so small a seed can learn.
Sampling: exact: one evaluation
Claimed: ≤ 1,100,000 bytes
Measured: 398,464
Verdict: pass
processor seconds to generate them, per token: 0.6586
seconds to fetch the stored ones at 100 GB/s: 0.1321
bytes of the largest temporary: 4,096,000
bytes of norms, which are not generated: 532,480
Cost: 12.77 ms, 627 MB at peak
Reproduce: harness run --suite bandwidth -k bandwidth.generator_bytes_per_token --profile full</system-out>
    </testcase>
  </testsuite>
  <testsuite name="board" tests="16" failures="10" errors="0" skipped="0">
    <testcase classname="board" name="constants" time="0.000">
      <system-out>The rate, time constant, correction factor and threshold are 0.618, 6.18, 2.618 and 0.382.
Source: Φ-Board, principles
Method: The largest error of the four against 1/φ, 10/φ, φ² and 1/φ², as the board uses them. The board is given these values, so this checks only the printed decimals.
Sampling: exact: one evaluation
Claimed: ≤ 0.001
Measured: 0.0003399
Verdict: pass
Cost: 29.12 µs, 923 MB at peak
Reproduce: harness run --suite board -k board.constants --profile full</system-out>
    </testcase>
    <testcase classname="board" name="conjugate" time="0.000">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>The pruning threshold, 0.382, is the golden-ratio conjugate.
Source: Φ-Board, memory
Method: The conjugate is the other root of x² = x + 1, which is 1 − φ. The threshold is its square.
Sampling: exact: one evaluation
Claimed: 0.382 ± 0.001
Measured: 0.618
Verdict: fail
its square: 0.382
Cost: 55.8 µs, 923 MB at peak
Reproduce: harness run --suite board -k board.conjugate --profile full</system-out>
    </testcase>
    <testcase classname="board" name="correction_factor" time="0.009">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>Under the formal rule η·φ^(c+1), a correction moves the weights 2.618 times as far as a neutral turn.
Source: Φ-Board, formal rule
Method: Measured on a blank board's weights. A correction has c = −1, so it gets the smallest step, and φ² goes to praise.
Sampling: exact: one evaluation
Claimed: 2.618 ± 0.001 ×
Measured: 0.618
Verdict: fail
Control: with factors=Factors(correction=2.618033988749895, neutral=1, praise=1) it must pass; got pass at 2.618
Cost: 8.708 ms, 924 MB at peak
Reproduce: harness run --suite board -k board.correction_factor --profile full</system-out>
    </testcase>
    <testcase classname="board" name="memory_lifetime" time="1.963">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>A memory that is not replayed lasts for 618 interactions.
Source: Φ-Board, memory
Method: Implied by "long-term", and by the promise of parity after 618. Counted on a running board, until the record is pruned. What it taught stays in the weights.
Sampling: exact: one evaluation
Marks: implied
Claimed: ≥ 618 interactions
Measured: 12
Verdict: fail
Control: with tau=315.19733426244636 it must pass; got pass at 630
with replay: 42
Data: clinc150 (SHA-256 52c14b7e5d32f7a2)
Cost: 1.963 s, 931 MB at peak
Reproduce: harness run --suite board -k board.memory_lifetime --profile full</system-out>
    </testcase>
    <testcase classname="board" name="sponge_loops" time="0.088">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>The first homology of the memory sponge has dimension 1.
Source: Φ-Board, principles
Method: The first Betti number of the cells' union, from its Euler characteristic, pieces and cavities.
Sampling: exact: one evaluation
Claimed: = 1 loops
Measured: 1,409
Verdict: fail
Cost: 87.65 ms, 934 MB at peak
Reproduce: harness run --suite board -k board.sponge_loops --profile full</system-out>
    </testcase>
    <testcase classname="board" name="polymer_round_trip" time="0.492">
      <system-out>An interaction can be stored as a sequence over 12 letters.
Source: Φ-Board, memory
Method: The interactions that come back changed, or that need another letter, among the whole dialogue and some awkward texts. The proposal defines no code, and any alphabet of two letters or more has one, so a pass shows only that ours is lossless.
Sampling: exact: one evaluation
Claimed: = 0 interactions
Measured: 0
Verdict: pass
Control: with alphabet=ABCDEFGHIJK it must fail; got fail at 13,901
interactions: 15,049
letters used: 12
Data: clinc150 (SHA-256 52c14b7e5d32f7a2)
Cost: 491.6 ms, 939 MB at peak
Reproduce: harness run --suite board -k board.polymer_round_trip --profile full</system-out>
    </testcase>
    <testcase classname="board" name="listed_rule_learns" time="4.712">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>The proposal's listing learns to answer.
Source: Φ-Board, listing
Method: As printed, but without its replay, which never returns. Its embeddings are zero, so no weight ever changes, and a tie gives the first answer ever seen with the prompt's first known word. With that mended, its sign lowers the right answer after each mistake.
Sampling: up to 10 seeds, until the 95% interval decides
Claimed: ≥ 50 %
Measured: 7.067 [5.794, 8.339]
Verdict: fail
Samples: 6.756; 7.178; 7.267
Data: clinc150 (SHA-256 52c14b7e5d32f7a2)
Cost: 4.712 s, 935 MB at peak
Reproduce: harness run --suite board -k board.listed_rule_learns --profile full</system-out>
    </testcase>
    <testcase classname="board" name="zero_network_learns" time="9.151">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>A network whose weights all start at zero learns.
Source: Φ-Board, initial state
Method: Test accuracy of two layers, minus that of the majority answer. Each layer's gradient is a multiple of the other's weights, so only the last bias moves. The control is the proposal's other option, small random weights.
Sampling: up to 10 seeds, until the 95% interval decides
Claimed: ≥ 0.5 points
Measured: 0 [0, 0]
Verdict: fail
Samples: 0; 0; 0; 0; 0
Control: with spread=0.1 it must pass; got pass at 72.43 [63.6, 81.26]
largest weight after training: 0
Data: clinc150 (SHA-256 52c14b7e5d32f7a2)
Cost: 9.151 s, 936 MB at peak
Reproduce: harness run --suite board -k board.zero_network_learns --profile full</system-out>
    </testcase>
    <testcase classname="board" name="learns_from_nothing" time="230.258">
      <system-out>A blank board learns to answer from conversation alone.
Source: Φ-Board, summary
Method: Test accuracy after 6,180 interactions, or the whole stream if it is shorter, minus that of the majority answer. That is a low bar: the curves show the ordinary rivals.
Sampling: up to 10 seeds, until the 95% interval decides
Claimed: ≥ 0.5 points
Measured: 80.77 [80.47, 81.07]
Verdict: pass
Samples: 80.84; 80.73; 80.73
Control: with rule=Rule(rate=0, factors=Factors(correction=2.618033988749895, neutral=1, praise=1), it must fail; got fail at -0.007407 [-0.06721, 0.05239]
Data: clinc150 (SHA-256 52c14b7e5d32f7a2)
Cost: 230.3 s, 981 MB at peak
Reproduce: harness run --suite board -k board.learns_from_nothing --profile full</system-out>
    </testcase>
    <testcase classname="board" name="corrections_unlearn_faster" time="18.169">
      <system-out>With the factor φ², fewer corrections change a taught answer.
Source: Φ-Board, principles
Method: A user teaches a new answer in one phrasing after another, until most test paraphrases get it. The corrections that this takes at factor φ², over those at factor 1, from the same trained board. Full only, because it is slow. A larger step is expected to take fewer corrections, and no other factor is tried, so a pass does not single out φ².
Sampling: up to 20 seeds, until the 95% interval decides
Marks: full-only
Claimed: ≤ 0.9 ×
Measured: 0.5361 [0.4695, 0.6027]
Verdict: pass
Samples: 0.5426; 0.5245; 0.5412
Data: clinc150 (SHA-256 52c14b7e5d32f7a2)
Cost: 18.17 s, 960 MB at peak
Reproduce: harness run --suite board -k board.corrections_unlearn_faster --profile full</system-out>
    </testcase>
    <testcase classname="board" name="replay_helps" time="41.359">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>Replay in proportion to φ^(−t/6.18) improves accuracy.
Source: Φ-Board, principles
Method: Against a board that spends the same three extra updates on the interaction at hand, and keeps no other.
Sampling: up to 20 seeds, until the 95% interval decides
Claimed: ≥ 0.5 points
Measured: -0.07111 [-0.5861, 0.4439]
Verdict: fail
Samples: 0; -0.2667; 0.2; 0; -0.2889
Data: clinc150 (SHA-256 52c14b7e5d32f7a2)
Cost: 41.36 s, 958 MB at peak
Reproduce: harness run --suite board -k board.replay_helps --profile full</system-out>
    </testcase>
    <testcase classname="board" name="phi_is_best" time="108.613">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>The golden rate, decay and threshold are as good as any others.
Source: Φ-Board, principles
Method: Test accuracy of the best of 15 settings, chosen on the validation split, minus that of the proposal's. Any rate can be made the best by the length of the input, which was chosen to suit 1/φ. So it is the decay and the threshold that are on trial.
Sampling: up to 20 seeds, until the 95% interval decides
Marks: implied
Claimed: ≤ 0.5 points
Measured: 1.311 [0.69, 1.932]
Verdict: fail
Samples: 1.711; 1; 2.067; 0.2222; 1.844; 1.178; 1.444; 0.4889; 1.111; 2.044
best: rate 0.618, τ 618, threshold 0.146
Data: clinc150 (SHA-256 52c14b7e5d32f7a2)
Cost: 108.6 s, 958 MB at peak
Reproduce: harness run --suite board -k board.phi_is_best --profile full</system-out>
    </testcase>
    <testcase classname="board" name="keeps_only_reinforced" time="17.423">
      <system-out>The board retains only what is reinforced.
Source: Φ-Board, summary
Method: Twelve answers are taught. For 1,236 interactions, every second one repeats a lesson of six of them, and the rest teach other answers. Then the recall of those six, minus that of the other six. The curves add the reading in which an answer is erased with its last record. That board forgets by construction, so it is a control. It cannot be the one that becomes an expert: its test accuracy is evidence.

As proposed, pruning erases no answer: later lessons overwrite it, as they do in plain online softmax. So a pass shows ordinary forgetting, and nothing about φ.
Sampling: up to 40 seeds, until the 95% interval decides
Claimed: ≥ 50 points
Measured: 68 [53.24, 82.76]
Verdict: pass
Samples: 62.22; 75; 70; 65; 67.78
Control: with reinforce=False it must fail; got fail at 0.9259 [-44.71, 46.56]
Control: with decay=True it must pass; got pass at 93.15 [59.98, 126.3]
test accuracy if answers decay, %: 6.822
Data: clinc150 (SHA-256 52c14b7e5d32f7a2)
Cost: 17.42 s, 957 MB at peak
Reproduce: harness run --suite board -k board.keeps_only_reinforced --profile full</system-out>
    </testcase>
    <testcase classname="board" name="adapts_per_user" time="5.086">
      <system-out>Two users who teach conflicting answers each get their own.
Source: Φ-Board, summary
Method: Both teach the same prompts about ten answers, for up to 618 interactions each, and never agree. The proposal names no mechanism, so each has a board. The control shares one. Separate boards cannot conflict, so a pass shows only that a board can learn ten answers.
Sampling: up to 40 seeds, until the 95% interval decides
Claimed: ≥ 90 %
Measured: 95.78 [90.99, 100.6]
Verdict: pass
Samples: 95.67; 95.33; 96.33
Control: with shared=True it must fail; got fail at 47.44 [42.92, 51.97]
Data: clinc150 (SHA-256 52c14b7e5d32f7a2)
Cost: 5.086 s, 953 MB at peak
Reproduce: harness run --suite board -k board.adapts_per_user --profile full</system-out>
    </testcase>
    <testcase classname="board" name="human_parity" time="4.934">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>After 618 interactions, the board reaches human parity.
Source: Φ-Board, summary
Method: A proxy, and an easier bar: the 91.0% that CLINC150's paper gives for a linear SVM, which was trained on all 15,000 prompts.
Sampling: up to 10 seeds, until the 95% interval decides
Marks: proxy, full-only
Claimed: ≥ 91 %
Measured: 43.54 [38.94, 48.14]
Verdict: fail
Samples: 42.44; 43.82; 44.36
Data: clinc150 (SHA-256 52c14b7e5d32f7a2)
Cost: 4.934 s, 953 MB at peak
Reproduce: harness run --suite board -k board.human_parity --profile full</system-out>
    </testcase>
    <testcase classname="board" name="beats_pretrained" time="178.576">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>After 6,180 interactions, the board surpasses any pretrained language model.
Source: Φ-Board, summary
Method: A proxy: test accuracy minus that of nearest neighbours over all-MiniLM-L6-v2, a frozen encoder of 23M parameters, given the same interactions.
Sampling: up to 10 seeds, until the 95% interval decides
Marks: proxy, full-only
Claimed: ≥ 0.5 points
Measured: -8.089 [-8.992, -7.186]
Verdict: fail
Samples: -8.222; -7.867; -8.178
nearest neighbours, %: 89.73
Data: clinc150 (SHA-256 52c14b7e5d32f7a2)
Cost: 178.6 s, 1,324 MB at peak
Reproduce: harness run --suite board -k board.beats_pretrained --profile full</system-out>
    </testcase>
  </testsuite>
  <testsuite name="closures" tests="5" failures="0" errors="0" skipped="0">
    <testcase classname="closures" name="alpha_value" time="0.000">
      <system-out>α_φ = φ⁻³/2 is 0.118033988749895.
Source: IGLA-GF16, module 1
Sampling: exact: one evaluation
Claimed: 0.118033988749895 ± 1e-15
Measured: 0.118033988749895
Verdict: pass
Cost: 138.6 µs, 1,208 MB at peak
Reproduce: harness run --suite closures -k closures.alpha_value --profile full</system-out>
    </testcase>
    <testcase classname="closures" name="mantissa_ratio" time="0.000">
      <system-out>φ exceeds GF16's ratio of mantissa to exponent bits by exactly α_φ.
Source: IGLA-GF16, proof ①
Method: Computed without rounding, from the format's own fields. Both sides are √5/2 − 1, so it holds for any two numbers in the ratio 3 : 2 and is no property of a number format.
Sampling: exact: one evaluation
Claimed: = 0
Measured: 0
Verdict: pass
Cost: 248.3 µs, 1,208 MB at peak
Reproduce: harness run --suite closures -k closures.mantissa_ratio --profile full</system-out>
    </testcase>
    <testcase classname="closures" name="alpha_s_gap" time="0.016">
      <system-out>α_φ lies 0.03σ from the measured strong coupling, α_s = 0.1180 ± 0.0009.
Source: IGLA-GF16, proof ②
Method: The gap is below the last printed digit of α_s, so all that the data can show is agreement within 1σ. The evidence gives the chance of as good a match to a random target between 0.1 and 0.14, for expressions c^k · p/q. Whole numbers up to 3 are enough to write φ⁻³/2.
Sampling: exact: one evaluation
Claimed: 0.03 ± 0.01 σ
Measured: 0.03777
Verdict: pass
Cost: 16.29 ms, 1,208 MB at peak
Reproduce: harness run --suite closures -k closures.alpha_s_gap --profile full</system-out>
    </testcase>
    <testcase classname="closures" name="three_way" time="0.004">
      <system-out>The format's gap from φ, the initial deviation of QKV and the peak learning rate are all α_φ.
Source: IGLA-GF16, module 2
Method: Read from the format, the model's settings and its schedule. Two of the three are assignments: the proposal sets the deviation and the rate to α_φ, so their agreement is no finding.
Sampling: exact: one evaluation
Claimed: ≤ 1e-12
Measured: 6.939e-17
Verdict: pass
Cost: 3.613 ms, 1,208 MB at peak
Reproduce: harness run --suite closures -k closures.three_way --profile full</system-out>
    </testcase>
    <testcase classname="closures" name="learning_rate" time="810.708">
      <system-out>α_φ is as good a peak learning rate as any.
Source: IGLA-GF16, proof ③
Method: Test loss at α_φ minus that at the best other rate of a sweep in factors of two, in a two-layer byte model with warm-up and cosine decay. The proposal names no optimiser, so this takes the one, of AdamW, SGD with momentum and Muon, under which α_φ trails least on the development split. One seed finds the likely one, and a sweep of three seeds must confirm it. Under Muon, AdamW trains the embedding and the norms at half the rate. The best rate moves with the optimiser, the batch and the length of the run, so a pass would not make α_φ a constant of training.

The kindest optimiser may be the one that trains worst, and a pass under that one is empty: the evidence gives each one's best loss.
Sampling: up to 10 seeds, until the 95% interval decides
Marks: full-only
Claimed: ≤ 0.01 nats
Measured: 0.001457 [-0.005568, 0.008482]
Verdict: pass
Samples: -0.0002377; 0.004604; -0.001767; 0.005645; -0.0009615
kindest optimiser: SGD with momentum
model: a byte model of 337,680 weights (2 layers, width 144, 8 heads, context 256), trained for 300 steps of 1,024 bytes
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 810.7 s, 1,212 MB at peak
Reproduce: harness run --suite closures -k closures.learning_rate --profile full</system-out>
    </testcase>
  </testsuite>
  <testsuite name="compression" tests="11" failures="7" errors="0" skipped="2">
    <testcase classname="compression" name="state_matches_teacher" time="2675.792">
      <system-out>A learned state of 700 bits, updated token by token, predicts within 0.1 nats of the teacher.
Source: Zeckendorf inference, piece 1
Method: The teacher's shape and recipe, with 173 registers of four Zeckendorf digits in place of attention. They and the newest byte are the state. A model of bytes needs little context, as the last few bytes stored raw show, so this says little about a large model that reads thousands of tokens.
Sampling: up to 3 seeds, until the 95% interval decides
Marks: full-only
Claimed: ≤ 0.1 nats
Measured: -0.008153 [-0.01035, -0.005957]
Verdict: pass
Samples: -0.007276; -0.008139; -0.009043
loss on 2,000 characters, token by token from the packed state: 1.243
the teacher's loss on them: 1.273
the teacher's loss: 1.456
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 2676 s, 1,348 MB at peak
Reproduce: harness run --suite compression -k compression.state_matches_teacher --profile full</system-out>
    </testcase>
    <testcase classname="compression" name="state_beats_binary" time="186.520">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>Writing the state in Zeckendorf form predicts better than plain binary of equal bits.
Source: Zeckendorf inference, piece 1
Method: Binary loss minus Zeckendorf loss, for 700 stored bits in four layers of width 64, trained for 400 steps. Each side takes the best of four kinds of register on development text. Counting information in place of stored bits, four Zeckendorf digits and three binary ones are the same register, and the gain is 0.
Sampling: up to 10 seeds, until the 95% interval decides
Marks: implied, full-only
Claimed: ≥ 0.005 nats
Measured: -0.004427 [-0.01195, 0.003091]
Verdict: fail
Samples: -0.003781; 0.0003458; -0.005901; -0.009576; -0.003223
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 186.5 s, 1,182 MB at peak
Reproduce: harness run --suite compression -k compression.state_beats_binary --profile full</system-out>
    </testcase>
    <testcase classname="compression" name="head_10x" time="369.897">
      <system-out>The head compresses tenfold by Zeckendorf rank for at most 0.1 nats.
Source: Zeckendorf inference, minimum viable proof
Method: The head is untied and replaced by the better of two forms: waves at Fibonacci frequencies, and a small network over the Zeckendorf digits of the indices. The whole model is then fine-tuned briefly, and so is the uncompressed one. Most of a byte head's rows are never the answer, which makes it an easy case. The quick profile's fine-tuning is too brief to be fair to it.

Tiny Shakespeare uses 65 of the 256 rows, and the uncompressed blocks can adapt to the new head, so gpt2_head_10x is the harder test.
Sampling: up to 3 seeds, until the 95% interval decides
Marks: full-only
Claimed: ≤ 0.1 nats
Measured: 0.0673 [0.05335, 0.08125]
Verdict: pass
Samples: 0.07273; 0.06152; 0.06764
form used: digit network
its rate: 0.01
the uncompressed model's rate: 0.001
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 369.9 s, 1,345 MB at peak
Reproduce: harness run --suite compression -k compression.head_10x --profile full</system-out>
    </testcase>
    <testcase classname="compression" name="ffn_10x" time="188.141">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>The feed-forward matrices compress tenfold by Zeckendorf rank for at most 0.1 nats.
Source: Zeckendorf inference, minimum viable proof
Method: As for the head: the better of the two forms, after equal brief fine-tuning.
Sampling: up to 3 seeds, until the 95% interval decides
Claimed: ≤ 0.1 nats
Measured: 0.4802 [0.455, 0.5054]
Verdict: fail
Samples: 0.491; 0.4709; 0.4787
form used: digit network
its rate: 0.01
the uncompressed model's rate: 0.001
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 188.1 s, 1,140 MB at peak
Reproduce: harness run --suite compression -k compression.ffn_10x --profile full</system-out>
    </testcase>
    <testcase classname="compression" name="attention_10x" time="204.920">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>The attention matrices compress tenfold by Zeckendorf rank for at most 0.1 nats.
Source: Zeckendorf inference, minimum viable proof
Method: As for the head: the better of the two forms, after equal brief fine-tuning.
Sampling: up to 3 seeds, until the 95% interval decides
Claimed: ≤ 0.1 nats
Measured: 0.5045 [0.4881, 0.5208]
Verdict: fail
Samples: 0.4973; 0.5103; 0.5058
form used: digit network
its rate: 0.01
the uncompressed model's rate: 0.001
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 204.9 s, 1,142 MB at peak
Reproduce: harness run --suite compression -k compression.attention_10x --profile full</system-out>
    </testcase>
    <testcase classname="compression" name="model_10x" time="168.541">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>The whole model compresses tenfold by Zeckendorf rank for at most 0.1 nats.
Source: Zeckendorf inference, minimum viable proof
Method: Every matrix and the embedding, in the better of the two forms, after equal brief fine-tuning. The blocks' norms are folded into the matrices, and the last norm counts toward the size.
Sampling: up to 3 seeds, until the 95% interval decides
Claimed: ≤ 0.1 nats
Measured: 1.055 [1.051, 1.059]
Verdict: fail
Samples: 1.055; 1.054; 1.057
form used: digit network
its rate: 0.01
the uncompressed model's rate: 0.001
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 168.5 s, 1,146 MB at peak
Reproduce: harness run --suite compression -k compression.model_10x --profile full</system-out>
    </testcase>
    <testcase classname="compression" name="gpt2_head_10x" time="85.890">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>GPT-2's head compresses tenfold by Zeckendorf rank for at most 0.1 nats a token, without fine-tuning.
Source: Zeckendorf inference, minimum viable proof
Method: Waves at Fibonacci frequencies, scored on the first 6,000 characters of the test text. The digit network is not tried: at this size it has 99,000 units, and each step of fitting it takes 46 TFLOP.
Sampling: exact: one evaluation
Marks: full-only
Claimed: ≤ 0.1 nats
Measured: 5.868
Verdict: fail
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 85.89 s, 2,696 MB at peak
Reproduce: harness run --suite compression -k compression.gpt2_head_10x --profile full</system-out>
    </testcase>
    <testcase classname="compression" name="beats_svd" time="96.573">
      <skipped message="inconclusive undecided after 3 seeds; about 5 would decide it" />
      <system-out>Zeckendorf rank keeps more of the model than a truncated SVD of equal bytes.
Source: Zeckendorf inference, minimum viable proof
Method: The SVD's loss minus that of the better Zeckendorf form, with the whole model compressed tenfold and both fine-tuned alike. The SVD starts nearer the teacher, so the quick profile's few steps would favour it.
Sampling: up to 3 seeds, until the 95% interval decides
Marks: implied, full-only
Claimed: ≥ 0.005 nats
Measured: -0.05274 [-0.1297, 0.02418]
Verdict: inconclusive
Reason: undecided after 3 seeds; about 5 would decide it
Samples: -0.08502; -0.02328; -0.04992
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 96.57 s, 1,149 MB at peak
Reproduce: harness run --suite compression -k compression.beats_svd --profile full</system-out>
    </testcase>
    <testcase classname="compression" name="generator_learns" time="445.216">
      <skipped message="inconclusive undecided after 10 seeds; about 19 would decide it" />
      <system-out>A layer whose weights are generated from a trained seed beats that layer frozen at random.
Source: Zeckendorf inference, piece 3
Method: The frozen layer's loss minus the generated one's, as the second of two layers of width 64, trained end to end for 400 steps. Each matrix comes from a network of 32 sines over the digits of its indices.
Sampling: up to 10 seeds, until the 95% interval decides
Marks: full-only
Claimed: ≥ 0.005 nats
Measured: -0.009001 [-0.02903, 0.01103]
Verdict: inconclusive
Reason: undecided after 10 seeds; about 19 would decide it
Samples: -0.01962; 0.01601; 0.02972; -0.01665; -0.03465; 0.01613; -0.01466; -0.03024; -0.03775; 0.001691
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 445.2 s, 1,150 MB at peak
Reproduce: harness run --suite compression -k compression.generator_learns --profile full</system-out>
    </testcase>
    <testcase classname="compression" name="generator_beats_rivals" time="272.038">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>Generated weights beat low-rank and hashed weights of equal bytes.
Source: Zeckendorf inference, piece 3
Method: The loss of the rival that is better on development text, minus the digit network's, in the same model.
Sampling: up to 10 seeds, until the 95% interval decides
Marks: implied, full-only
Claimed: ≥ 0.005 nats
Measured: -0.01007 [-0.02348, 0.003342]
Verdict: fail
Samples: -0.02489; -0.002615; 0.01296; -0.03498; -0.002271; 0.005159; -0.03031; -0.01172; -0.01243; 0.0003916
the better rival: low rank
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 272 s, 1,150 MB at peak
Reproduce: harness run --suite compression -k compression.generator_beats_rivals --profile full</system-out>
    </testcase>
    <testcase classname="compression" name="model_700x" time="116.433">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>A model keeps its loss within 0.1 nats at 700 times fewer bytes than float16.
Source: Zeckendorf inference, 35B in 100 MB
Method: A proxy for 35 billion parameters in 100 MB: the teacher in about 2,300 bytes, after brief fine-tuning. A method whose smallest form is larger than that is left out. So small a model has far less to spare than one of 35 billion, so a failure here is weak evidence about that one.
Sampling: up to 3 seeds, until the 95% interval decides
Marks: proxy
Claimed: ≤ 0.1 nats
Measured: 3.196 [3.142, 3.25]
Verdict: fail
Samples: 3.185; 3.221; 3.182
form used: Fibonacci frequencies
its rate: 0.003
the uncompressed model's rate: 0.001
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 116.4 s, 1,149 MB at peak
Reproduce: harness run --suite compression -k compression.model_700x --profile full</system-out>
    </testcase>
  </testsuite>
  <testsuite name="gf16" tests="6" failures="2" errors="0" skipped="0">
    <testcase classname="gf16" name="mantissa_bits" time="0.194">
      <system-out>GF16 has 9 bits of mantissa.
Source: IGLA-GF16, module 2
Method: Measured through the codec: the base-2 logarithm of the number of distinct values from 1 up to 2.
Sampling: exact: one evaluation
Claimed: = 9 bits
Measured: 9
Verdict: pass
Control: with fmt=fp16 it must fail; got fail at 10
Cost: 194.1 ms, 1,149 MB at peak
Reproduce: harness run --suite gf16 -k gf16.mantissa_bits --profile full</system-out>
    </testcase>
    <testcase classname="gf16" name="f32_accuracy" time="56.526">
      <system-out>The float32 network classifies 97.67% of MNIST's test digits.
Source: IGLA-GF16, proof ④
Method: Adam at 1e-3, batches of 128, 8 epochs.
Sampling: up to 10 seeds, until the 95% interval decides
Marks: full-only
Claimed: 97.67 ± 0.3 %
Measured: 97.51 [97.43, 97.59]
Verdict: pass
Samples: 97.64; 97.4; 97.61; 97.49; 97.36; 97.61; 97.5; 97.46; 97.58; 97.46
Data: mnist (SHA-256 b2d8f5bf39174ee5)
Cost: 56.53 s, 1,251 MB at peak
Reproduce: harness run --suite gf16 -k gf16.f32_accuracy --profile full</system-out>
    </testcase>
    <testcase classname="gf16" name="matches_f32" time="4.617">
      <system-out>Rounding the weights to GF16 leaves test accuracy unchanged.
Source: IGLA-GF16, module 7
Method: Accuracy after rounding weights and biases, minus the same network's accuracy before. Accuracy is a blunt measure on so small a network: the divergence from its unrounded answers tells formats apart. No format is scaled.
Sampling: up to 10 seeds, until the 95% interval decides
Claimed: 0 ± 0.05 points
Measured: 0 [0, 0]
Verdict: pass
Samples: 0; 0; 0; 0; 0
Control: with fmt=e2m1 it must fail; got fail at -73.45 [-80.56, -66.35]
Data: mnist (SHA-256 b2d8f5bf39174ee5)
Cost: 4.617 s, 1,227 MB at peak
Reproduce: harness run --suite gf16 -k gf16.matches_f32 --profile full</system-out>
    </testcase>
    <testcase classname="gf16" name="bf16_collapses" time="0.324">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>Rounding the weights to bfloat16 drops accuracy to 9.80%.
Source: IGLA-GF16, module 7
Method: 9.80% of the test digits are zeros, so that is the score of a network whose weights have all become zero: it always gives the first class, with loss ln 10. A broken encoder would explain the figure.
Sampling: up to 10 seeds, until the 95% interval decides
Claimed: 9.8 ± 1 %
Measured: 97.55 [96.89, 98.21]
Verdict: fail
Samples: 97.64; 97.39; 97.63
Data: mnist (SHA-256 b2d8f5bf39174ee5)
Cost: 323.9 ms, 1,199 MB at peak
Reproduce: harness run --suite gf16 -k gf16.bf16_collapses --profile full</system-out>
    </testcase>
    <testcase classname="gf16" name="best_split" time="2.117">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>No split of 16 bits disturbs the network less than GF16's 6 exponent and 9 mantissa bits.
Source: IGLA-GF16, module 2
Method: Implied by "ideal φ-split". The divergence of the outputs under GF16, over the lowest among all splits. It concerns stored weights: training needs range that this does not test.
Sampling: up to 10 seeds, until the 95% interval decides
Marks: implied
Claimed: ≤ 1 ×
Measured: 17.25 [2.986, 31.52]
Verdict: fail
Samples: 15.62; 20.78; 15.35
Data: mnist (SHA-256 b2d8f5bf39174ee5)
Cost: 2.117 s, 1,200 MB at peak
Reproduce: harness run --suite gf16 -k gf16.best_split --profile full</system-out>
    </testcase>
    <testcase classname="gf16" name="keeps_gpt2" time="190.952">
      <system-out>Rounding GPT-2's weights to GF16 leaves its predictions all but unchanged.
Source: IGLA-GF16, module 7
Method: The mean divergence per token from the float32 model, over the first 16,000 characters of the test text in windows of 1,024 tokens. Every parameter is rounded, unscaled. Loss is evidence only, since rounding can lower it on one text by luck.
Sampling: exact: one evaluation
Marks: full-only
Claimed: ≤ 0.001 nats
Measured: 5.019e-05
Verdict: pass
Control: with fmt=e4m3 it must fail; got fail at 0.0276
tokens: 5,145
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 191 s, 3,197 MB at peak
Reproduce: harness run --suite gf16 -k gf16.keeps_gpt2 --profile full</system-out>
    </testcase>
  </testsuite>
  <testsuite name="igla" tests="12" failures="6" errors="0" skipped="0">
    <testcase classname="igla" name="mask_density" time="0.002">
      <system-out>A token sees 2.15% of 512 positions.
Source: IGLA-GF16, module 3
Method: Counted on the last row of the mask as proposed. That mask leaves the first token nothing to see, so the model also lets each token see itself.
Sampling: exact: one evaluation
Claimed: 2.15 ± 0.01 %
Measured: 2.148
Verdict: pass
with the token itself, %: 2.344
Cost: 1.562 ms, 1,210 MB at peak
Reproduce: harness run --suite igla -k igla.mask_density --profile full</system-out>
    </testcase>
    <testcase classname="igla" name="mask_reduction_nominal" time="0.001">
      <system-out>The last of 512 tokens sees 46.6 times fewer positions under the mask.
Source: IGLA-GF16, module 3
Method: This is the reciprocal of mask_density, and holds only for a late token. mask_reduction_causal counts the whole window.
Sampling: exact: one evaluation
Claimed: 46.6 ± 0.1 ×
Measured: 46.55
Verdict: pass
with the token itself: 42.67
Cost: 1.274 ms, 1,210 MB at peak
Reproduce: harness run --suite igla -k igla.mask_reduction_nominal --profile full</system-out>
    </testcase>
    <testcase classname="igla" name="mask_reduction_causal" time="0.011">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>The mask cuts the work of attention 46.6-fold at context 512.
Source: IGLA-GF16, module 3
Method: The pairs of dense causal attention over the pairs of the mask. Causal attention already leaves out half of the square, which the proposal's figure counts as saved. The control doubles the context.
Sampling: exact: one evaluation
Claimed: ≥ 46.5 ×
Measured: 24.98
Verdict: fail
Control: with context=1024 it must pass; got pass at 48.2
dense causal pairs: 131,328
masked pairs: 5,257
with the token itself: 22.76
Cost: 11.47 ms, 1,210 MB at peak
Reproduce: harness run --suite igla -k igla.mask_reduction_causal --profile full</system-out>
    </testcase>
    <testcase classname="igla" name="rule110_gives_mask" time="0.193">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>Rule 110 generates the Fibonacci mask.
Source: IGLA-GF16, module 3
Method: The fewest places in which one of the first 512 generations, grown from one cell, differs from the mask. That cell stands for the token itself and is left out. The control is the third generation, 1101.
Sampling: exact: one evaluation
Claimed: = 0 places
Measured: 9
Verdict: fail
Control: with distances=(2, 3) it must pass; got pass at 0
nearest generation: 2
places in which an empty row differs: 11
with any shift or mirror image: 7
Cost: 193 ms, 1,211 MB at peak
Reproduce: harness run --suite igla -k igla.rule110_gives_mask --profile full</system-out>
    </testcase>
    <testcase classname="igla" name="mask_keeps_loss" time="404.416">
      <system-out>Attending only at Fibonacci distances costs at most 0.05 nats.
Source: IGLA-GF16, module 3
Method: Test loss with the mask minus that with dense attention, in a two-layer byte model, each at its own tuned rate. A short run favours any mask that points at the last few bytes, which dense attention has to learn to find, so the evidence also trains both for four times as long. The other masks, at the Fibonacci mask's rate, show whether these distances are special.
Sampling: up to 5 seeds, until the 95% interval decides
Marks: implied, full-only
Claimed: ≤ 0.05 nats
Measured: -0.1616 [-0.2015, -0.1217]
Verdict: pass
Samples: -0.1678; -0.1695; -0.1475
model: a byte model of 337,680 weights (2 layers, width 144, 8 heads, context 256), trained for 300 steps of 1,024 bytes
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 404.4 s, 2,111 MB at peak
Reproduce: harness run --suite igla -k igla.mask_keeps_loss --profile full</system-out>
    </testcase>
    <testcase classname="igla" name="scale_helps" time="245.380">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>Scaling attention by d_head^(−1/φ) gives a lower loss than 1/√d_head.
Source: IGLA-GF16, module 3
Method: Test loss with the usual scale minus that with the proposal's, in a two-layer byte model with the proposal's heads of width 18, each at its own tuned rate. The query and key weights can absorb any fixed scale, so this measures only the speed of early training, from a deviation of 0.02.
Sampling: up to 5 seeds, until the 95% interval decides
Marks: implied, full-only
Claimed: ≥ 0.005 nats
Measured: -0.05262 [-0.07594, -0.0293]
Verdict: fail
Samples: -0.07584; -0.04749; -0.03893; -0.04796; -0.05286
model: a byte model of 337,680 weights (2 layers, width 144, 8 heads, context 256), trained for 300 steps of 1,024 bytes
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 245.4 s, 2,354 MB at peak
Reproduce: harness run --suite igla -k igla.scale_helps --profile full</system-out>
    </testcase>
    <testcase classname="igla" name="init_helps" time="242.536">
      <system-out>The four sectors' initial deviations give a lower loss than 0.02 everywhere.
Source: IGLA-GF16, module 4
Method: Test loss from 0.02 minus that from the sectors, in a two-layer byte model of the proposal's width, each at its own tuned rate. 0.02 is GPT-2's value, made for wider models, so any larger deviation may help. The evidence tests that, at the sectors' rate: their values shuffled, and one value for all.
Sampling: up to 5 seeds, until the 95% interval decides
Marks: implied, full-only
Claimed: ≥ 0.005 nats
Measured: 0.08818 [0.02573, 0.1506]
Verdict: pass
Samples: 0.07057; 0.1086; 0.08537
model: a byte model of 337,680 weights (2 layers, width 144, 8 heads, context 256), trained for 300 steps of 1,024 bytes
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 242.5 s, 2,354 MB at peak
Reproduce: harness run --suite igla -k igla.init_helps --profile full</system-out>
    </testcase>
    <testcase classname="igla" name="schedule_helps" time="219.353">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>The φ schedule gives a lower loss than cosine decay.
Source: IGLA-GF16, module 5
Method: Test loss under cosine decay minus that under the φ schedule, in a two-layer byte model. Both warm up for 21 steps, to their own tuned peak. With τ = T/(27φ), the rate halves every 3.3% of the run. The evidence has the other reading, τ = 228.9 steps whatever the length, at the cosine's peak.
Sampling: up to 5 seeds, until the 95% interval decides
Marks: implied, full-only
Claimed: ≥ 0.005 nats
Measured: -0.3674 [-0.3787, -0.3562]
Verdict: fail
Samples: -0.3703; -0.3683; -0.3636
model: a byte model of 337,680 weights (2 layers, width 144, 8 heads, context 256), trained for 300 steps of 1,024 bytes
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 219.4 s, 2,354 MB at peak
Reproduce: harness run --suite igla -k igla.schedule_helps --profile full</system-out>
    </testcase>
    <testcase classname="igla" name="recipe_helps" time="206.901">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>The whole recipe, as written, gives a lower loss than the standard one.
Source: IGLA-GF16, modules 3 to 5
Method: Test loss of the tuned standard recipe minus that of the mask, scale, deviations and schedule together, at the peak rate α_φ, in a two-layer byte model. The proposal names no optimiser, so it gets the best of three on the development split. The evidence also trains the proposal's model by the standard recipe.

τ = T/(27φ) is scaled to the run, which makes it 7 steps. The evidence has the other reading, τ = 228.9 steps, and the result can turn on that choice.
Sampling: up to 5 seeds, until the 95% interval decides
Marks: implied, full-only
Claimed: ≥ 0.005 nats
Measured: -0.1099 [-0.1626, -0.05725]
Verdict: fail
Samples: -0.1246; -0.0926; -0.1125
model: a byte model of 337,680 weights (2 layers, width 144, 8 heads, context 256), trained for 300 steps of 1,024 bytes
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 206.9 s, 2,354 MB at peak
Reproduce: harness run --suite igla -k igla.recipe_helps --profile full</system-out>
    </testcase>
    <testcase classname="igla" name="gf16_keeps_loss" time="75.997">
      <system-out>Packing a trained model in GF16 leaves its loss unchanged.
Source: IGLA-GF16, module 7
Method: Test loss of the model reloaded from its packed file, minus that of the float32 original. It is IGLA with two layers and a byte vocabulary, trained with Muon and cosine decay, only briefly in the quick profile. A diverged training leaves nothing to pack, and the loss of a uniform guess counts against the claim. The control rounds the weights to unscaled E2M1 before packing them.
Sampling: up to 5 seeds, until the 95% interval decides
Claimed: 0 ± 0.005 nats
Measured: 9.69e-06 [-5.293e-05, 7.231e-05]
Verdict: pass
Samples: -1.246e-05; 1.952e-05; 2.2e-05
Control: with rounded_to=e2m1 it must fail; got fail at 4.111 [2.314, 5.909]
model: a byte model of 337,680 weights (2 layers, width 144, 8 heads, context 256), trained for 300 steps of 1,024 bytes
float32 loss, nats per byte: 1.958
divergence from float32, nats: 6.484e-07
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 76 s, 2,354 MB at peak
Reproduce: harness run --suite igla -k igla.gf16_keeps_loss --profile full</system-out>
    </testcase>
    <testcase classname="igla" name="jepa_saves_memory" time="71.246">
      <system-out>JEPA-T trains in about 30% less memory than cross-entropy.
Source: IGLA-GF16, module 6
Method: The peak resident memory that two steps of AdamW on 1,024 tokens add to a fresh process, on the CPU, at the proposal's full shape and vocabulary of 50,257. The rival holds a batch's logits at once, as is usual. Chunked cross-entropy, in the evidence, avoids that too and still trains a language model.
Sampling: exact: one evaluation
Claimed: ≥ 27 %
Measured: 74.23
Verdict: pass
Cost: 71.25 s, 5,355 MB at peak
Reproduce: harness run --suite igla -k igla.jepa_saves_memory --profile full</system-out>
    </testcase>
    <testcase classname="igla" name="jepa_learns_language" time="378.189">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>JEPA-T's encoder predicts text within 0.1 nats of a model trained by cross-entropy.
Source: IGLA-GF16, module 6
Method: Test loss of a linear probe on the frozen encoder, minus that of the tuned standard model. Both have two layers and read bytes; the predictor has one layer. The encoder trains for as many steps as its rival, and the probe for as many again, each at its own tuned rate. A low rank or variance would mean collapse. The stopped gradient is the proposal's only guard against it, and a moving-average target encoder is not tried. The search for the rate is local, so compare the untrained encoder, which a rate of zero gives.
Sampling: up to 5 seeds, until the 95% interval decides
Marks: implied, full-only
Claimed: ≤ 0.1 nats
Measured: 1.09 [0.9832, 1.197]
Verdict: fail
Samples: 1.082; 1.126; 1.062
model: a byte model of 337,680 weights (2 layers, width 144, 8 heads, context 256), trained for 300 steps of 1,024 bytes
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 378.2 s, 2,791 MB at peak
Reproduce: harness run --suite igla -k igla.jepa_learns_language --profile full</system-out>
    </testcase>
  </testsuite>
  <testsuite name="size" tests="7" failures="3" errors="0" skipped="0">
    <testcase classname="size" name="raw_mib" time="0.096">
      <system-out>The GF16 weights take 15.8 MB, if MB means MiB.
Source: IGLA-GF16, architecture
Method: The bytes of the codes of every weight. The proposal's total holds only in units of 2²⁰ bytes.
Sampling: exact: one evaluation
Claimed: 15.8 ± 0.1 MiB
Measured: 15.81
Verdict: pass
in MB of 10⁶ bytes: 16.58
gated, MiB: 16.26
Cost: 95.89 ms, 1,212 MB at peak
Reproduce: harness run --suite size -k size.raw_mib --profile full</system-out>
    </testcase>
    <testcase classname="size" name="raw_fits_cap" time="0.000">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>The GF16 weights fit Parameter Golf's cap of 16,000,000 bytes.
Source: IGLA-GF16, acceptance criteria
Method: The codes alone, uncompressed, without the source that the cap also counts.
Sampling: exact: one evaluation
Claimed: ≤ 16,000,000 bytes
Measured: 16,579,008
Verdict: fail
gated, bytes: 17,048,736
Cost: 131.6 µs, 1,212 MB at peak
Reproduce: harness run --suite size -k size.raw_fits_cap --profile full</system-out>
    </testcase>
    <testcase classname="size" name="packed_fits_cap" time="258.518">
      <system-out>Compressed without loss, the model and the source that runs it fit 16,000,000 bytes.
Source: IGLA-GF16, acceptance criteria
Method: The packed file, plus each source file of this package that a fresh process imports in order to load it and generate from it. That process must find every weight equal, bit for bit, to the GF16 rounding of the original. The full profile first trains the model for 400 steps, after which it must beat a unigram on Tiny Shakespeare by 0.3 nats, and counts GPT-2's tokenizer inside the file. The quick profile packs the initial weights with a byte tokenizer. The control packs weights that use all 16 bits.
Sampling: exact: one evaluation
Claimed: ≤ 16,000,000 bytes
Measured: 13,725,537
Verdict: pass
Control: with noise=True it must fail; got fail at 16,706,902
tokens trained on: 204,800
file, bytes: 13,590,772
source, bytes: 134,765
file, bits per weight: 13.12
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 258.5 s, 3,005 MB at peak
Reproduce: harness run --suite size -k size.packed_fits_cap --profile full</system-out>
    </testcase>
    <testcase classname="size" name="layer_limit" time="0.784">
      <system-out>Seven layers are the most whose raw weights fit 16 MiB.
Source: IGLA-GF16, architecture
Method: Layers are added to the model until its GF16 codes no longer fit.
Sampling: exact: one evaluation
Claimed: = 7 layers
Measured: 7
Verdict: pass
within 16,000,000 bytes: 5
gated: 6
Cost: 784.2 ms, 2,791 MB at peak
Reproduce: harness run --suite size -k size.layer_limit --profile full</system-out>
    </testcase>
    <testcase classname="size" name="jepa_encoder" time="0.109">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>JEPA-T's six-layer encoder takes about 8 MB.
Source: IGLA-GF16, module 6
Method: Its GF16 bytes with or without the embedding, whichever is nearer. With the embedding it has about 8 million weights, so the figure would hold at one byte a weight; GF16 takes two.
Sampling: exact: one evaluation
Claimed: 8 ± 0.8 MB
Measured: 1.804
Verdict: fail
Cost: 108.9 ms, 2,791 MB at peak
Reproduce: harness run --suite size -k size.jepa_encoder --profile full</system-out>
    </testcase>
    <testcase classname="size" name="jepa_predictor" time="0.000">
      <system-out>JEPA-T's three-layer predictor takes about 0.9 MB.
Source: IGLA-GF16, module 6
Method: The GF16 bytes of its blocks and its final norm.
Sampling: exact: one evaluation
Claimed: 0.9 ± 0.09 MB
Measured: 0.9023
Verdict: pass
gated, MB: 1.104
Cost: 104.5 µs, 2,791 MB at peak
Reproduce: harness run --suite size -k size.jepa_predictor --profile full</system-out>
    </testcase>
    <testcase classname="size" name="jepa_split" time="0.000">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>JEPA-T's encoder and predictor are split in the golden ratio.
Source: IGLA-GF16, module 6
Method: Encoder over predictor, in layers or in bytes with or without the embedding, whichever is nearest to φ.
Sampling: exact: one evaluation
Claimed: 1.61803398874989 ± 0.161803
Measured: 2
Verdict: fail
Cost: 126.8 µs, 2,791 MB at peak
Reproduce: harness run --suite size -k size.jepa_split --profile full</system-out>
    </testcase>
  </testsuite>
  <testsuite name="speed" tests="9" failures="0" errors="0" skipped="1">
    <testcase classname="speed" name="encode" time="17.279">
      <system-out>GF16 encoding is at least twice as fast as ml_dtypes' cast to bfloat16.
Source: Claim Harness
Method: The lower speed-up of 65,536 and 16.7 million float32 values. Both sides allocate their result. ml_dtypes has one thread; ours uses every core on the larger array.
Sampling: timed alone, in up to 10 fresh processes, until the 95% interval decides
Marks: full-only
Claimed: ≥ 2 ×
Measured: 3.704 [3.335, 4.074]
Verdict: pass
Samples: 3.768; 3.615; 3.729
Cost: 17.28 s, 659 MB at peak
Reproduce: harness run --suite speed -k speed.encode --profile full</system-out>
    </testcase>
    <testcase classname="speed" name="encode_at_memory_limit" time="48.480">
      <system-out>GF16 encoding into an existing array keeps at least 0.8 of the speed of torch's own copy to bfloat16.
Source: Claim Harness
Method: 16.7 million float32 values, on every core. Both sides read and write the very same memory.
Sampling: timed alone, in up to 10 fresh processes, until the 95% interval decides
Marks: full-only
Claimed: ≥ 0.8 ×
Measured: 1.013 [0.9455, 1.08]
Verdict: pass
Samples: 1.076; 0.9089; 1.068; 1.061; 0.8372; 1.012; 1.071; 1.034; 1.057; 1.005
GB per second, read and written: 37.19
Cost: 48.48 s, 1,192 MB at peak
Reproduce: harness run --suite speed -k speed.encode_at_memory_limit --profile full</system-out>
    </testcase>
    <testcase classname="speed" name="round" time="121.638">
      <skipped message="inconclusive undecided after 10 seeds; about 30 would decide it" />
      <system-out>Rounding to GF16 is at least 100 times as fast as the faster of gfloat and pychop.
Source: Claim Harness
Method: The lower speed-up of 65,536 and a million float32 values. Each peer runs on NumPy and on torch, which gives it every core, and the fastest of the four counts. pychop takes the array as one chunk, since its default of 800 values is many times slower.
Sampling: timed alone, in up to 10 fresh processes, until the 95% interval decides
Marks: full-only
Claimed: ≥ 100 ×
Measured: 106.3 [95.5, 117.1]
Verdict: inconclusive
Reason: undecided after 10 seeds; about 30 would decide it
Samples: 129.2; 110.3; 94; 96.32; 124.4; 101.2; 93.57; 99.4; 114.2; 100.2
Cost: 121.6 s, 861 MB at peak
Reproduce: harness run --suite speed -k speed.round --profile full</system-out>
    </testcase>
    <testcase classname="speed" name="matvec" time="99.622">
      <system-out>A matrix-vector product over GF16 codes is at least 1.5 times as fast as the fastest float32 one.
Source: Claim Harness
Method: A language model's head of 32,000 × 4,096, far larger than the cache. The peers are NumPy's BLAS and torch's, on every core, with the same weights as float32, stored by rows and by columns.
Sampling: timed alone, in up to 10 fresh processes, until the 95% interval decides
Marks: full-only
Claimed: ≥ 1.5 ×
Measured: 1.727 [1.564, 1.89]
Verdict: pass
Samples: 1.933; 1.556; 1.549; 1.946; 1.97; 1.616; 1.695; 1.482; 1.608; 1.915
GB of codes per second: 34.66
Cost: 99.62 s, 2,020 MB at peak
Reproduce: harness run --suite speed -k speed.matvec --profile full</system-out>
    </testcase>
    <testcase classname="speed" name="attention" time="12.368">
      <system-out>Fibonacci attention is at least 8 times as fast as torch's fused causal attention at context 512.
Source: Claim Harness
Method: Forward and backward over 4,096 tokens, with IGLA's 8 heads of width 18, on every core. Our values and gradients must first equal those of torch's attention under the same mask.
Sampling: timed alone, in up to 10 fresh processes, until the 95% interval decides
Marks: full-only
Claimed: ≥ 8 ×
Measured: 15.67 [13.59, 17.75]
Verdict: pass
Samples: 15.48; 16.18; 15.35
largest error in values and gradients: 1.192e-06
tokens per second, ours: 840,311
tokens per second, peer: 54,280
Cost: 12.37 s, 806 MB at peak
Reproduce: harness run --suite speed -k speed.attention --profile full</system-out>
    </testcase>
    <testcase classname="speed" name="attention_long" time="16.471">
      <system-out>Fibonacci attention is at least 30 times as fast as torch's fused causal attention at context 4,096.
Source: Claim Harness
Method: As at context 512, with the 4,096 tokens in one sequence.
Sampling: timed alone, in up to 10 fresh processes, until the 95% interval decides
Marks: full-only
Claimed: ≥ 30 ×
Measured: 50.48 [37.93, 63.02]
Verdict: pass
Samples: 53.27; 47.9; 50.26
largest error in values and gradients: 1.431e-06
tokens per second, ours: 792,109
tokens per second, peer: 14,870
Cost: 16.47 s, 887 MB at peak
Reproduce: harness run --suite speed -k speed.attention_long --profile full</system-out>
    </testcase>
    <testcase classname="speed" name="igla_training" time="149.376">
      <system-out>IGLA trains at least twice as fast as transformers' GPT-2 of the same shape.
Source: Claim Harness
Method: Whole AdamW steps of 4,096 tokens at vocabulary 50,257, in float32 on every core. The peer has fused attention, GELU and optimiser, and no dropout. Both losses must fall.

This compares two programs, not two designs. The head is most of the work, and ours takes its loss in chunks and, with AVX-512, multiplies through oneDNN. Both would speed up GPT-2 as well.
Sampling: timed alone, in up to 10 fresh processes, until the 95% interval decides
Marks: full-only
Claimed: ≥ 2 ×
Measured: 2.379 [2.008, 2.75]
Verdict: pass
Samples: 2.467; 2.358; 2.312
tokens per second, ours: 2,140
tokens per second, peer: 867.2
Cost: 149.4 s, 4,193 MB at peak
Reproduce: harness run --suite speed -k speed.igla_training --profile full</system-out>
    </testcase>
    <testcase classname="speed" name="igla_decoding" time="39.245">
      <system-out>IGLA generates at least 7 times as fast as transformers' GPT-2 of the same shape.
Source: Claim Harness
Method: A prompt of 16 tokens and 128 greedy ones, at batch 1. Ours reads GF16 codes, and its logits must first match the full forward pass. The peer is `generate` in float32, with its key-value cache. Both have untrained weights, which take as long as trained ones.
Sampling: timed alone, in up to 10 fresh processes, until the 95% interval decides
Marks: full-only
Claimed: ≥ 7 ×
Measured: 11.42 [8.775, 14.06]
Verdict: pass
Samples: 10.89; 11.34; 12.02
largest error in the logits: 2.682e-06
tokens per second, ours: 1,907
tokens per second, peer: 175.1
tokens per second, ours, sampling: 1,481
time per token after 8,192 tokens, over that in the first 16: 1.016
Cost: 39.25 s, 1,085 MB at peak
Reproduce: harness run --suite speed -k speed.igla_decoding --profile full</system-out>
    </testcase>
    <testcase classname="speed" name="trie_scoring" time="17.548">
      <system-out>The trie scores at least twice as many tokens a second as KenLM's character 5-gram.
Source: Claim Harness
Method: The test text in one call, on one thread each. The trie is the one at a tenth of its teacher's size, and starts from the string. KenLM has its default probing tables and its fastest call, and gets the tokens already spelt as words. Neither side's index is built on the clock. Both totals must first match the scorer's. The evidence has short texts too.
Sampling: timed alone, in up to 10 fresh processes, until the 95% interval decides
Marks: full-only
Claimed: ≥ 2 ×
Measured: 2.306 [2.194, 2.418]
Verdict: pass
Samples: 2.32; 2.278; 2.319
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 17.55 s, 747 MB at peak
Reproduce: harness run --suite speed -k speed.trie_scoring --profile full</system-out>
    </testcase>
  </testsuite>
  <testsuite name="trie" tests="6" failures="2" errors="0" skipped="1">
    <testcase classname="trie" name="within_one_nat" time="173.538">
      <system-out>At a tenth of its teacher's size, the trie's loss is within one nat of the teacher's.
Source: Zeckendorf inference, piece 2
Method: Test loss of the trie minus that of the teacher, per byte. One nat is a perplexity 2.7 times as high, so the evidence puts the gap beside a unigram's and an n-gram's. The proposal would build the trie on the text that it is scored on; the evidence has that too. The bar is low: an n-gram model of the same size clears it with no teacher. The quick profile's teacher is trained only briefly, which makes it easy to imitate.
Sampling: up to 3 seeds, until the 95% interval decides
Claimed: ≤ 1 nats
Measured: 0.09066 [0.08237, 0.09895]
Verdict: pass
Samples: 0.09393; 0.08726; 0.09077
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 173.5 s, 3,657 MB at peak
Reproduce: harness run --suite trie -k trie.within_one_nat --profile full</system-out>
    </testcase>
    <testcase classname="trie" name="ten_times_smaller" time="0.016">
      <system-out>That trie is at least ten times smaller than its teacher.
Source: Zeckendorf inference, piece 2
Method: The teacher's float32 weights over the trie's whole file, which is used in place. The trie is built to this budget, so this shows only that it keeps to it: what the size costs is in the loss.
Sampling: exact: one evaluation
Claimed: ≥ 10 ×
Measured: 10.01
Verdict: pass
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 15.94 ms, 2,791 MB at peak
Reproduce: harness run --suite trie -k trie.ten_times_smaller --profile full</system-out>
    </testcase>
    <testcase classname="trie" name="ten_times_faster" time="17.254">
      <system-out>That trie gives the next token's distribution at least ten times as fast as its teacher.
Source: Zeckendorf inference, piece 2
Method: One call from Python for each token, on one thread, with the fingerprint included. The teacher has a key-value cache and runs in torch, whose calls cost it more than its arithmetic does. So the evidence also times one product with all its weights, which is near the least that a compiled teacher could take.
Sampling: timed alone, in up to 10 fresh processes, until the 95% interval decides
Claimed: ≥ 10 ×
Measured: 346.2 [302.7, 389.7]
Verdict: pass
Samples: 338.9; 356.7; 343.1
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 17.25 s, 729 MB at peak
Reproduce: harness run --suite trie -k trie.ten_times_faster --profile full</system-out>
    </testcase>
    <testcase classname="trie" name="matches_lm_head" time="12.099">
      <skipped message="inconclusive undecided after 3 seeds; about 63 would decide it" />
      <system-out>A trie no larger than its teacher predicts as well as the teacher's learned head.
Source: Zeckendorf inference, piece 2
Method: The proposal's open question. Test loss of a trie that may take all the teacher's bytes, minus the teacher's. It stops growing earlier if more nodes would only fit noise.
Sampling: up to 3 seeds, until the 95% interval decides
Marks: full-only
Claimed: ≤ 0.05 nats
Measured: 0.04882 [0.03933, 0.0583]
Verdict: inconclusive
Reason: undecided after 3 seeds; about 63 would decide it
Samples: 0.05322; 0.04673; 0.0465
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 12.1 s, 2,791 MB at peak
Reproduce: harness run --suite trie -k trie.matches_lm_head --profile full</system-out>
    </testcase>
    <testcase classname="trie" name="beats_ngram" time="0.148">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>The distilled trie predicts better than an n-gram model of the same size, which needs no teacher.
Source: Zeckendorf inference, piece 2
Method: Test loss of pruned Kneser-Ney, counted from the same text, minus the trie's. Its order is chosen on the development split. Its file leaves out the pointers and back-off weights that the trie's must hold. That favours the n-gram, which must be unpacked before use, and the trie's own settings are not searched. The trie inherits its teacher's loss, so the quick profile mostly measures how briefly the teacher was trained.
Sampling: up to 3 seeds, until the 95% interval decides
Marks: implied
Claimed: ≥ 0.005 nats
Measured: -0.01345 [-0.01852, -0.008379]
Verdict: fail
Samples: -0.01579; -0.01247; -0.01208
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 148.2 ms, 2,791 MB at peak
Reproduce: harness run --suite trie -k trie.beats_ngram --profile full</system-out>
    </testcase>
    <testcase classname="trie" name="zeckendorf_keys_help" time="0.826">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>Zeckendorf keys make a better trie than plain token keys.
Source: Zeckendorf inference, piece 2
Method: Test loss with one level for each token, minus that with one for each Zeckendorf term. The two share the teacher's predictions, the budget and all code.
Sampling: up to 3 seeds, until the 95% interval decides
Marks: implied
Claimed: ≥ 0.005 nats
Measured: -0.01643 [-0.02292, -0.009948]
Verdict: fail
Samples: -0.01945; -0.01481; -0.01505
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 825.6 ms, 2,791 MB at peak
Reproduce: harness run --suite trie -k trie.zeckendorf_keys_help --profile full</system-out>
    </testcase>
  </testsuite>
  <testsuite name="trinity" tests="9" failures="1" errors="0" skipped="0">
    <testcase classname="trinity" name="identity" time="0.000">
      <system-out>φ² + φ⁻² is 3 in float64, to within 1e-12.
Source: IGLA-GF16, acceptance criteria
Sampling: exact: one evaluation
Claimed: ≤ 1e-12
Measured: 0
Verdict: pass
Cost: 307.5 µs, 2,791 MB at peak
Reproduce: harness run --suite trinity -k trinity.identity --profile full</system-out>
    </testcase>
    <testcase classname="trinity" name="identity_exact" time="0.000">
      <system-out>φ² + φ⁻² is exactly 3.
Source: IGLA-GF16, module 1
Method: Computed without rounding, on numbers of the form a + b√5. It follows from φ² = φ + 1, and says nothing about neural networks.
Sampling: exact: one evaluation
Claimed: = 0
Measured: 0
Verdict: pass
Cost: 255.7 µs, 2,791 MB at peak
Reproduce: harness run --suite trinity -k trinity.identity_exact --profile full</system-out>
    </testcase>
    <testcase classname="trinity" name="phi_digits" time="0.000">
      <system-out>The printed φ = 1.6180339887498948482 is right to its last digit.
Source: IGLA-GF16, module 1
Sampling: exact: one evaluation
Claimed: ≤ 1e-19
Measured: 4.587e-21
Verdict: pass
Cost: 182.8 µs, 2,791 MB at peak
Reproduce: harness run --suite trinity -k trinity.phi_digits --profile full</system-out>
    </testcase>
    <testcase classname="trinity" name="cube_is_27" time="0.000">
      <system-out>(φ² + φ⁻²)³ is 27, in exact arithmetic.
Source: IGLA-GF16, module 5
Sampling: exact: one evaluation
Claimed: = 27
Measured: 27
Verdict: pass
Cost: 186 µs, 2,791 MB at peak
Reproduce: harness run --suite trinity -k trinity.cube_is_27 --profile full</system-out>
    </testcase>
    <testcase classname="trinity" name="dimensions_are_fibonacci" time="0.000">
      <system-out>The dimensions are what they are said to be: 144 = F(12), 8 = F(6), 233 = F(13) and 18 = 144/8.
Source: IGLA-GF16, architecture
Sampling: exact: one evaluation
Claimed: = 0 mismatches
Measured: 0
Verdict: pass
Cost: 117.9 µs, 2,791 MB at peak
Reproduce: harness run --suite trinity -k trinity.dimensions_are_fibonacci --profile full</system-out>
    </testcase>
    <testcase classname="trinity" name="ffn_ratio" time="0.000">
      <system-out>144φ is within 0.1% of 233.
Source: IGLA-GF16, proof ⑤
Method: The ratio of neighbouring Fibonacci numbers tends to φ, so any pair from 21 and 34 on would do.
Sampling: exact: one evaluation
Claimed: ≤ 0.1 %
Measured: 0.001333
Verdict: pass
Cost: 82.83 µs, 2,791 MB at peak
Reproduce: harness run --suite trinity -k trinity.ffn_ratio --profile full</system-out>
    </testcase>
    <testcase classname="trinity" name="warmup_is_fib7" time="0.000">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>The 21 warm-up steps are F(7).
Source: IGLA-GF16, module 5
Method: The indexing is that of the proposal's own dimensions, where F(12) = 144 and F(6) = 8.
Sampling: exact: one evaluation
Claimed: = 21 steps
Measured: 13
Verdict: fail
F(8), which is F(7) if the count starts one later: 21
Cost: 92.05 µs, 2,791 MB at peak
Reproduce: harness run --suite trinity -k trinity.warmup_is_fib7 --profile full</system-out>
    </testcase>
    <testcase classname="trinity" name="tau" time="0.000">
      <system-out>τ = T/(27φ) is 228.9 steps.
Source: IGLA-GF16, module 5
Method: The proposal leaves T unsaid. It is taken as 10,000, the round number that its figure implies. So a pass shows only that the figure fits a round T.
Sampling: exact: one evaluation
Claimed: 228.9 ± 0.1 steps
Measured: 228.9
Verdict: pass
Cost: 73.96 µs, 2,791 MB at peak
Reproduce: harness run --suite trinity -k trinity.tau --profile full</system-out>
    </testcase>
    <testcase classname="trinity" name="init_sectors" time="0.000">
      <system-out>The four printed initial deviations are α_φ times 1, φ⁻¹, φ⁻² and φ⁻³, to their last digit.
Source: IGLA-GF16, module 4
Sampling: exact: one evaluation
Claimed: ≤ 1e-08
Measured: 5e-09
Verdict: pass
Cost: 113.8 µs, 2,791 MB at peak
Reproduce: harness run --suite trinity -k trinity.init_sectors --profile full</system-out>
    </testcase>
  </testsuite>
  <testsuite name="zeckendorf" tests="7" failures="3" errors="0" skipped="0">
    <testcase classname="zeckendorf" name="unique" time="1.774">
      <system-out>Every integer up to 32,000 is a sum of non-adjacent Fibonacci numbers in exactly one way.
Source: Zeckendorf inference, primitives
Method: All such sums are listed. An integer counts against the claim unless it has one, and that one is what the decomposition gives. The control allows neighbours.
Sampling: exact: one evaluation
Claimed: = 0 integers
Measured: 0
Verdict: pass
Control: with gap=1 it must fail; got fail at 31,979
Cost: 1.774 s, 3,155 MB at peak
Reproduce: harness run --suite zeckendorf -k zeckendorf.unique --profile full</system-out>
    </testcase>
    <testcase classname="zeckendorf" name="mean_terms" time="0.010">
      <system-out>An integer up to 32,000 takes at most log_φπ 32,000 Fibonacci terms.
Source: Zeckendorf inference, primitives
Method: The mean number of terms over that logarithm. It holds only on average, and a term is no bit: each is a choice among 22 places.
Sampling: exact: one evaluation
Claimed: ≤ 1 ×
Measured: 0.863
Verdict: pass
Cost: 9.805 ms, 2,879 MB at peak
Reproduce: harness run --suite zeckendorf -k zeckendorf.mean_terms --profile full</system-out>
    </testcase>
    <testcase classname="zeckendorf" name="search_probes" time="0.186">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>Fibonacci-step search finds one of 32,000 items in log_φπ 32,000 probes.
Source: Zeckendorf inference, primitives
Method: The mean probes, over every item, divided by that logarithm. A probe has three outcomes, and one of them ends the search, so no search by comparison can do better than binary search.
Sampling: exact: one evaluation
Claimed: ≤ 1 ×
Measured: 2.203
Verdict: fail
Cost: 185.6 ms, 2,880 MB at peak
Reproduce: harness run --suite zeckendorf -k zeckendorf.search_probes --profile full</system-out>
    </testcase>
    <testcase classname="zeckendorf" name="attractor_snap" time="0.016">
      <system-out>Any real value snaps to its nearest Fibonacci attractor.
Source: Zeckendorf inference, primitives
Method: Disagreements with the distance to every attractor, on 20,000 values of both signs from 0.001 to 10⁹, and on each attractor and each tie, which goes toward zero. The control rounds to whole numbers. Any sorted set of values allows this, and the claimed cost is not measured.
Sampling: exact: one evaluation
Claimed: = 0 values
Measured: 0
Verdict: pass
Control: with snap=rint it must fail; got fail at 13,798
Cost: 16.09 ms, 2,880 MB at peak
Reproduce: harness run --suite zeckendorf -k zeckendorf.attractor_snap --profile full</system-out>
    </testcase>
    <testcase classname="zeckendorf" name="compresses_integers" time="0.081">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>The Zeckendorf form compresses an integer.
Source: Zeckendorf inference, primitives
Method: Its digits over binary digits, summed over the integers up to 32,000. The ratio tends to 1/log₂ φ, since forbidding neighbouring ones wastes patterns. The evidence has the other reading: a list of indices.
Sampling: exact: one evaluation
Claimed: ≤ 1 ×
Measured: 1.406
Verdict: fail
as a list of indices, over binary: 1.89
Cost: 80.65 ms, 2,880 MB at peak
Reproduce: harness run --suite zeckendorf -k zeckendorf.compresses_integers --profile full</system-out>
    </testcase>
    <testcase classname="zeckendorf" name="state_bits" time="0.000">
      <failure type="new failure" message="it fails, and no baseline holds that" />
      <system-out>A state of 64 terms holds 64 · log_φπ 2000, or about 700, bits.
Source: Zeckendorf inference, piece 1
Method: The formula as written. The figure of 700 comes from a logarithm to base 2.
Sampling: exact: one evaluation
Claimed: 700 ± 70 bits
Measured: 321.8
Verdict: fail
to base 2: 701.8
Cost: 105.4 µs, 2,880 MB at peak
Reproduce: harness run --suite zeckendorf -k zeckendorf.state_bits --profile full</system-out>
    </testcase>
    <testcase classname="zeckendorf" name="crt_positions_help" time="945.275">
      <system-out>Positions as residues modulo 5, 8, …, 144 give a lower loss than sinusoidal ones.
Source: Zeckendorf inference, prior results
Method: Test loss with sinusoidal positions minus that with the sine and cosine of each residue, in a two-layer teacher with a context of 256. Each side gets the same search, on the development split, for the size of its position code and then for its rate. The runs are short, so the verdict is about early training. The evidence has other moduli at the Fibonacci side's settings, and rotary positions.

The sinusoids keep their usual base of 10,000, so most of their periods exceed the context. A gain that prime moduli share comes from short periods, and not from Fibonacci numbers.
Sampling: up to 5 seeds, until the 95% interval decides
Marks: full-only
Claimed: ≥ 0.005 nats
Measured: 0.103 [0.09248, 0.1135]
Verdict: pass
Samples: 0.1004; 0.1066; 0.102
model: a byte model of 426,624 weights (2 layers, width 128, 4 heads, context 256), trained for 300 steps of 1,024 bytes
Data: tinyshakespeare (SHA-256 86c4e6aa9db7c042)
Cost: 945.3 s, 2,880 MB at peak
Reproduce: harness run --suite zeckendorf -k zeckendorf.crt_positions_help --profile full</system-out>
    </testcase>
  </testsuite>
</testsuites>
