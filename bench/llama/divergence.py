"""How far a real model's outputs are from the float model's, on ggml and on the plug-in.

llama.cpp's own tools convert it, quantise it and measure the KL divergence. Fails if the plug-in's
is more than 5% above ggml's.
"""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from huggingface_hub import snapshot_download
from safetensors.torch import load_file, save_file

FILES = ["config.json", "tokenizer*.json", "vocab.json", "merges.txt"]
WEIGHTS = "model.safetensors"
TEXTS = ["CONTRIBUTING.md", "SECURITY.md", "docs/build.md"]  # in llama.cpp's tree
CONTEXT = 512  # of which the second half is scored
MOST = 1.05
PRELOAD = "DYLD_INSERT_LIBRARIES" if sys.platform == "darwin" else "LD_PRELOAD"


def run(*command: object, plugin: Path | None = None) -> str:
    environment = {name: value for name, value in os.environ.items() if name != "GGML_BACKEND_PATH"}
    if plugin:
        environment.update({PRELOAD: str(plugin), "MOPA_VERBOSE": "1"})
    done = subprocess.run(
        [str(word) for word in command],
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode != 0:
        sys.exit(f"{done.stdout[-4000:]}\n{command[0]} ended with status {done.returncode}")
    if plugin and not re.search(r"mopa: \w+linear ", done.stdout):
        sys.exit(f"{done.stdout[-4000:]}\nno product reached the plug-in")
    return done.stdout


def divergence(report: str) -> float:
    return float(re.findall(r"Mean\s+KLD:\s+(\S+)", report)[0])


def convert(name: str, to: Path, converter: Path) -> None:
    """GPT-2's files hold its attention masks too, which are no weights and stop the converter."""
    source = Path(snapshot_download(name, allow_patterns=[*FILES, WEIGHTS]))
    with tempfile.TemporaryDirectory(dir=to.parent) as folder:
        for file in source.glob("*"):
            if file.name != WEIGHTS:
                Path(folder, file.name).symlink_to(file)
        tensors = load_file(source / WEIGHTS)
        weights = {key: value for key, value in tensors.items() if not key.endswith(".attn.bias")}
        save_file(weights, Path(folder, WEIGHTS))
        run(sys.executable, "-B", converter, folder, "--outtype", "f32", "--outfile", to)


def compare(name: str, options: argparse.Namespace) -> bool:
    stem = options.folder / name.split("/")[-1]
    floats, logits, text = (Path(f"{stem}{end}") for end in (".gguf", ".logits", ".txt"))
    text.write_bytes(b"".join((options.tree / file).read_bytes() for file in TEXTS))
    perplexity = [options.programs / "llama-perplexity", "-c", CONTEXT, "-b", CONTEXT]
    perplexity += [
        "-t",
        options.threads,
        "--chunks",
        options.chunks,
        "--kl-divergence-base",
        logits,
    ]
    convert(name, floats, options.tree / "convert_hf_to_gguf.py")
    run(*perplexity, "-m", floats, "-f", text)
    near = True
    for mix in options.mixes:
        model = Path(f"{stem}-{mix}.gguf")
        run(options.programs / "llama-quantize", floats, model, mix)
        scoring = ["-m", model, "-ub", options.batch, "--kl-divergence"]
        theirs, ours = (
            divergence(run(*perplexity, *scoring, plugin=plugin))
            for plugin in (None, options.plugin)
        )
        print(f"{stem.name:16}{mix:8}{theirs:10.6f}{ours:10.6f}{ours / theirs:7.3f}", flush=True)
        near &= ours <= MOST * theirs
    floats.unlink()
    logits.unlink()
    return near


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench --llama divergence", description=__doc__)
    for path in "tree", "programs", "plugin", "folder":
        parser.add_argument(f"--{path}", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--chunks", type=int, default=12, help=f"of {CONTEXT} tokens")
    parser.add_argument("--batch", type=int, default=CONTEXT, help="tokens in each product")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--mixes", nargs="+", default=["Q4_0", "Q4_K_M", "Q8_0"])
    models = ["HuggingFaceTB/SmolLM2-135M", "openai-community/gpt2"]
    parser.add_argument("models", nargs="*", default=models, help="on Hugging Face")
    options = parser.parse_args()
    print(f"{'model':16}{'mix':8}{'ggml':>10}{'Mopa':>10}{'ratio':>7}", flush=True)
    results = [compare(name, options) for name in options.models]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
