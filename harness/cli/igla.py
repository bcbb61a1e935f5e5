"""`harness igla train` and `harness igla generate`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from harness.reference.lm.training import Recipe, Run

igla = typer.Typer(help="Train an IGLA-GF16 model, and generate text from it.", no_args_is_help=True)

MODEL = Path("model.igla")
HELD_OUT_CHARACTERS = 20_000  # scored after training: enough to tell, and over in seconds

RecipeName = StrEnum("RecipeName", "tuned proposed")
Mask = StrEnum("Mask", "fibonacci rule110")
TokenizerName = StrEnum("TokenizerName", "gpt2 bytes")


@igla.command()
def train(
    text: Annotated[Path, typer.Option(metavar="FILE", help="The text. Its last tenth is held out.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The packed model to write.")] = MODEL,
    steps: Annotated[
        int | None,
        typer.Option(min=1, help="Stop at this step. By default two passes over the text, up to 2,000."),
    ] = None,
    seconds: Annotated[float | None, typer.Option(help="Stop after this much training in all.")] = None,
    recipe: Annotated[
        RecipeName, typer.Option(help="proposed takes the φ scale, initialisation, schedule and rate.")
    ] = RecipeName.tuned,
    mask: Annotated[Mask, typer.Option(help="The distances that a token sees.")] = Mask.fibonacci,
    tokenizer: Annotated[
        TokenizerName, typer.Option(help="gpt2 is downloaded once. bytes gives a smaller, faster model.")
    ] = TokenizerName.gpt2,
    batch: Annotated[
        int | None, typer.Option(min=1, max=256, help="Windows of 512 tokens in a step.")
    ] = None,
    learning_rate: Annotated[float | None, typer.Option(help="Replaces the recipe's peak rate.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=1_000_000, help="Of the weights and the data order.")] = 0,
    resume: Annotated[
        bool, typer.Option("--resume/--restart", help="Continue from the checkpoint, or discard it.")
    ] = True,
    device: Annotated[str, typer.Option(help="The torch device to train on.")] = "cpu",
    encoding: Annotated[str, typer.Option(help="The encoding of the text.")] = "utf-8",
) -> None:
    """Train on a text, and write the packed model, a checkpoint and a plot of the loss."""
    from harness.reference.data import corpus

    source = corpus(path=text, encoding=encoding)

    from dataclasses import replace

    from harness.files import prepare_output, write_atomically
    from harness.reference.igla import trainer
    from harness.reference.igla.loss_plot import loss_plot
    from harness.reference.igla.masks import rule110_distances
    from harness.reference.igla.packed import MAGIC, Packed
    from harness.reference.igla.proposal import IGLA, PROPOSED_RECIPE
    from harness.reference.lm import training
    from harness.reference.lm.tokens import ByteTokenizer, gpt2_tokenizer
    from harness.reference.lm.transformer import Transformer

    tuned = recipe == RecipeName.tuned
    architecture, plan = (trainer.TUNED, trainer.TUNED_RECIPE) if tuned else (IGLA, PROPOSED_RECIPE)
    if mask == Mask.rule110:
        architecture = replace(architecture, distances=rule110_distances())
    given: dict[str, Any] = {"batch": batch, "learning_rate": learning_rate, "seed": seed}
    plan = replace(plan, **{name: value for name, value in given.items() if value is not None})
    if budgeted := steps is not None or seconds is not None:
        plan = replace(plan, steps=steps, seconds=seconds)
    place = training.find_device(device)
    code = gpt2_tokenizer() if tokenizer == TokenizerName.gpt2 else ByteTokenizer()
    tokens = trainer.training_tokens(source, code, architecture.context)
    if tuned and not budgeted:
        plan = replace(plan, steps=trainer.default_steps(len(tokens), plan.batch * architecture.context))

    files = trainer.Files(out)
    prepare_output(out, MAGIC, "packed model")
    if not resume:
        files.checkpoint.unlink(missing_ok=True)
    resuming = f", resuming from {files.checkpoint}" if files.checkpoint.exists() else ""
    print(f"Training on {len(tokens):,} tokens{resuming}.", file=sys.stderr)
    model = Transformer(replace(architecture, vocabulary=code.vocab_size), seed).to(place)
    trainer.warm_up(model)
    with _progress(plan, files.checkpoint) as report:
        run = training.train(model, tokens, plan, device=device, checkpoint=files.checkpoint, on_step=report)
    if run.diverged:
        write_atomically(files.plot, loss_plot(run.losses, {}))
        print(
            f"Exit 1: training diverged by step {run.steps:,}, so no model was written; see {files.plot}. "
            "Try --restart with a lower --learning-rate.",
            file=sys.stderr,
        )
        raise typer.Exit(1)

    displaced = files.store(packed := Packed.of(model, code))
    passes = run.tokens / len(tokens)
    print(f"trained        {run.steps:,} steps, {passes:.2f} passes over the text, {run.seconds:,.0f} s")
    print(f"model          {out}, {out.stat().st_size:,} bytes, {len(packed.codes):,} weights")
    if displaced:
        print(f"earlier model  {files.previous}")
    ours, rival = trainer.against_unigram(Packed.load(out), tokens, source.test[:HELD_OUT_CHARACTERS], device)
    for label, seen in (("held-out loss", ours), ("a unigram's", rival)):
        print(f"{label:<15}{seen.nats:.3f} nats per token, {seen.bits_per_byte:.3f} bits per byte")
    levels = {"held out": ours.nats, "a unigram, held out": rival.nats}
    write_atomically(files.plot, loss_plot(run.losses, levels))
    print(f"loss plot      {files.plot}")


@igla.command()
def generate(
    model: Annotated[Path, typer.Option(metavar="FILE", help="A packed model.")] = MODEL,
    prompt: Annotated[str, typer.Option(help="The text to continue.")] = "",
    tokens: Annotated[int, typer.Option(min=1, help="How many tokens to add.")] = 200,
    temperature: Annotated[float, typer.Option(help="0 always takes the likeliest token.")] = 0.8,
    top_k: Annotated[
        int | None, typer.Option(min=1, help="Draw only from this many of the likeliest tokens.")
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Makes the text repeatable.")] = None,
) -> None:
    """Print the prompt and the model's continuation of it, as it is decoded from the GF16 codes."""
    from harness.reference.igla import sampling
    from harness.reference.igla.decoder import Decoder
    from harness.reference.igla.packed import Packed

    from ._continuation import print_continuation

    choice, packed = sampling.Sampling(temperature, top_k, seed), Packed.load(model)
    decoder, code = Decoder(packed), packed.tokenizer
    print_continuation(
        code, prompt, lambda start: sampling.generate(decoder, start, tokens, choice, code.vocab_size)
    )


@contextmanager
def _progress(recipe: Recipe, checkpoint: Path) -> Iterator[Callable[[Run], None]]:
    """A bar on a terminal, and elsewhere a line every ten seconds."""
    from rich.console import Console
    from rich.progress import Progress

    console, next_line = Console(stderr=True), 0.0

    def report(run: Run) -> None:
        nonlocal next_line
        total, recent = recipe.expected_steps(run.steps, run.seconds), run.losses[-10:]
        status = (
            f"step {run.steps:,} of {total:,}, loss {sum(recent) / len(recent):.3f}, "
            f"{run.tokens / run.seconds:,.0f} tokens/s"
        )
        bar.update(task, description=status, completed=run.steps, total=total)
        if not console.is_terminal and run.seconds >= next_line:
            print(status, file=sys.stderr)
            next_line = run.seconds + 10

    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Starting", total=None)
        try:
            yield report
        except BaseException as interruption:
            if checkpoint.exists():
                interruption.add_note(f"Run the command again, without --restart, to resume {checkpoint}.")
            raise
