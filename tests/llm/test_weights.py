"""Finding, converting and identifying weights, on a tiny made-up model."""

import asyncio
import hashlib
import json
import subprocess
import sys

import gguf
import huggingface_hub.constants
import numpy as np
import pytest

from walkaway.core.errors import InputError, RunError
from walkaway.core.settings.models import DEFAULT_WEIGHTS
from walkaway.llm.calls import Request
from walkaway.llm.embedded_model import EmbeddedModel
from walkaway.llm.gguf_file import as_gguf
from walkaway.store.weights import fetch
from walkaway.text.encoder import DEFAULT_ENCODER, MULTILINGUAL_ENCODER

WIDTH = 32
TOKENS = ["<end>", *gguf.vocab.bytes_to_unicode().values(), "ab"]
CONFIG = {
    "model_type": "llama",
    "vocab_size": len(TOKENS),
    "max_position_embeddings": 4096,
    "num_hidden_layers": 1,
    "hidden_size": WIDTH,
    "intermediate_size": WIDTH,
    "num_attention_heads": 2,
    "rms_norm_eps": 1e-5,
    "bos_token_id": 0,
    "eos_token_id": 0,
}
TOKENIZER = {
    "added_tokens": [{"id": 0, "content": "<end>", "special": True}],
    "pre_tokenizer": {"type": "ByteLevel"},
    "model": {"type": "BPE", "vocab": {token: n for n, token in enumerate(TOKENS)}, "merges": ["a b"]},
}
TEMPLATE = "{% for message in messages %}{{ message['content'] }}{% endfor %}"
MATRICES = [f"self_attn.{name}_proj" for name in "qkvo"] + [f"mlp.{n}_proj" for n in ("gate", "up", "down")]
SHAPES = {
    "embed_tokens": (len(TOKENS), WIDTH),
    "norm": (WIDTH,),
    "layers.0.input_layernorm": (WIDTH,),
    "layers.0.post_attention_layernorm": (WIDTH,),
    **{f"layers.0.{name}": (WIDTH, WIDTH) for name in MATRICES},
}


def tensor(name):
    return np.random.default_rng(list(SHAPES).index(name)).uniform(-1, 1, SHAPES[name]).astype(np.float32)


@pytest.fixture(autouse=True)
def caches(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(huggingface_hub.constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "tiny"
    folder.mkdir()
    (folder / "config.json").write_text(json.dumps(CONFIG))
    (folder / "tokenizer.json").write_text(json.dumps(TOKENIZER))
    (folder / "tokenizer_config.json").write_text(json.dumps({"chat_template": TEMPLATE}))
    header, data = {}, b""
    for name, shape in SHAPES.items():
        bfloat16 = (tensor(name).view(np.uint32) >> 16).astype("<u2").tobytes()
        offsets = [len(data), len(data) + len(bfloat16)]
        header[f"model.{name}.weight"] = {"dtype": "BF16", "shape": shape, "data_offsets": offsets}
        data += bfloat16
    encoded = json.dumps(header).encode()
    (folder / "model.safetensors").write_bytes(len(encoded).to_bytes(8, "little") + encoded + data)
    return folder


def test_conversion_keeps_the_values_and_reorders_rotated_rows(folder):
    reader = gguf.GGUFReader(as_gguf(str(folder)))
    converted = {found.name: gguf.dequantize(found.data, found.tensor_type) for found in reader.tensors}
    rows = [head + half + row for head in (0, 16) for row in range(8) for half in (0, 8)]
    assert converted["blk.0.attn_v.weight"] == pytest.approx(tensor("layers.0.self_attn.v_proj"), abs=0.01)
    assert converted["blk.0.attn_q.weight"] == pytest.approx(
        tensor("layers.0.self_attn.q_proj")[rows], abs=0.01
    )


def test_conversion_happens_once_in_the_cache_until_the_source_changes(folder, tmp_path):
    first = as_gguf(str(folder))
    written_at = first.stat().st_mtime_ns
    assert first.is_relative_to(tmp_path / "assets")
    assert as_gguf(str(folder)).stat().st_mtime_ns == written_at
    (folder / "config.json").write_text(json.dumps(CONFIG | {"rope_theta": 500}))
    assert as_gguf(str(folder)).read_bytes() != first.read_bytes()


def test_identity_is_the_hash_of_the_weights_wherever_they_lie(folder, tmp_path):
    copy = tmp_path / "copy.gguf"
    copy.write_bytes(as_gguf(str(folder)).read_bytes())
    moved = folder.rename(tmp_path / "moved")
    expected = f"sha256:{hashlib.sha256(copy.read_bytes()).hexdigest()}"
    assert EmbeddedModel(str(moved)).identity == EmbeddedModel(str(copy)).identity == expected
    assert EmbeddedModel(str(copy)).description == "copy.gguf (embedded)"


def complete_all(weights, requests):
    async def run():
        model = EmbeddedModel(str(weights))
        try:
            return await asyncio.gather(*map(model.complete, requests))
        finally:
            await model.close()

    return asyncio.run(run())


def test_the_converted_model_is_served_quietly_and_repeatably(folder, capfd):
    schema = {"type": "array", "items": {"enum": list(range(10))}, "minItems": 12, "maxItems": 12}
    asked = [("ab", 1), ("ab", 2**40), ("ab", 1), ("x" * 5000, 1)]
    requests = [Request(({"role": "user", "content": text},), 2, 200, seed, schema) for text, seed in asked]
    first, other, again, overlong = complete_all(folder, requests)
    assert first.content == again.content != other.content
    assert (first.model, overlong.status) == ("tiny", "too_long")
    assert capfd.readouterr() == ("", "")


def test_a_damaged_gguf_file_stops_the_run(tmp_path):
    (tmp_path / "damaged.gguf").write_bytes(b"GGUF" + bytes(40))
    with pytest.raises(RunError, match="could not load"):
        complete_all(tmp_path / "damaged.gguf", [Request(({"role": "user", "content": "Hi"},))])


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("config.json", json.dumps(CONFIG | {"model_type": "gemma"}), "architecture is gemma"),
        ("config.json", json.dumps(CONFIG | {"rope_scaling": {"rope_type": "llama3"}}), "position"),
        ("config.json", "{", "damaged"),
        ("tokenizer.json", json.dumps(TOKENIZER | {"pre_tokenizer": None}), "tokenizer"),
        ("model.safetensors", "version https://git-lfs", "not a safetensors file"),
        ("model.safetensors", None, r"lacks model\*.safetensors"),
    ],
    ids=["architecture", "scaling", "broken JSON", "tokenizer", "pointer file", "no tensors"],
)
def test_an_unusable_model_is_bad_input_and_leaves_nothing_behind(folder, tmp_path, file, content, cause):
    (folder / file).unlink()
    if content:
        (folder / file).write_text(content)
    with pytest.raises(InputError, match=cause):
        as_gguf(str(folder))
    assert not list(tmp_path.rglob("*.gguf*"))


@pytest.mark.parametrize(
    ("name", "cause"), [("absent", "no such folder"), ("absent.gguf", "No such"), ("text.gguf", "not a GGUF")]
)
def test_a_wrong_path_is_bad_input(tmp_path, name, cause):
    (tmp_path / "text.gguf").write_text("text")
    with pytest.raises(InputError, match=cause):
        as_gguf(str(tmp_path / name))


def test_a_hub_name_is_downloaded_only_if_its_files_are_not_cached(folder, tmp_path, monkeypatch):
    repository = tmp_path / "hub" / "models--someone--tiny"
    for part in ("refs", "snapshots"):
        (repository / part).mkdir(parents=True)
    (repository / "refs" / "main").write_text("0" * 40)
    snapshot = folder.rename(repository / "snapshots" / ("0" * 40))
    download, stayed_local = huggingface_hub.snapshot_download, []

    def watched(name, **options):
        stayed_local.append(options.get("local_files_only", False))
        return download(name, **options)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", watched)
    assert fetch("someone/tiny", ["config.json"], optional=["absent.txt"]) == snapshot
    assert stayed_local == [True]
    with pytest.raises(RunError, match="could not be downloaded"):
        fetch("someone/other", ["config.json"])


@pytest.mark.parametrize(
    ("name", "commit"),
    [
        (DEFAULT_WEIGHTS, "12fd25f77366fa6b3b4b768ec3050bf629380bac"),
        (DEFAULT_ENCODER, "751bff37182d3f1213fa05d7196b954e230abad9"),
        (MULTILINGUAL_ENCODER, "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"),
        (f"someone/tiny@{'1' * 40}", "1" * 40),
    ],
)
def test_a_pinned_model_stays_when_its_publisher_moves_on(name, commit, tmp_path):
    repository = tmp_path / "hub" / f"models--{name.partition('@')[0].replace('/', '--')}"
    for revision in (commit, "0" * 40):
        (repository / "snapshots" / revision).mkdir(parents=True)
        (repository / "snapshots" / revision / "config.json").touch()
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text("0" * 40)
    assert fetch(name, ["config.json"]).name == commit


def test_importing_the_models_loads_no_library_that_only_a_call_or_a_download_needs():
    slow = {"aiohttp", "gguf", "huggingface_hub", "onnx", "onnxruntime", "openai", "safetensors", "xllamacpp"}
    code = (
        "import sys, walkaway.llm.dispatcher, walkaway.llm.pool, walkaway.text.encoder; print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout
    assert not slow.intersection(loaded.split())
