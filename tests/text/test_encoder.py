"""The encoder's cost, and that nothing fitted on one encoder is used with another."""

import threading
from pathlib import Path

import huggingface_hub.constants
import numpy as np
import onnx
import onnxruntime
import pytest

from tests.builders import command, models_at, write_logs
from tests.loopback import Loopback
from tests.released.toy_encoder import write_encoder
from tests.simulators.fitting.shop import shop_chat
from tests.simulators.serving.served import SETTINGS, respond
from walkaway import load_simulator
from walkaway.core.errors import InputError
from walkaway.perceivers import embeddings
from walkaway.perceivers.embedded_perceiver import ClassifierModel
from walkaway.perceivers.embeddings import Embeddings
from walkaway.store.database import open_store
from walkaway.text.encoder import Encoder


@pytest.fixture
def weights(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    write_encoder(tmp_path / "encoder")
    return str(tmp_path / "encoder")


def retrain(weights):
    model = onnx.load(f"{weights}/model.onnx")
    table = model.graph.initializer[0]
    table.CopyFrom(onnx.numpy_helper.from_array(-onnx.numpy_helper.to_array(table), table.name))
    onnx.save(model, f"{weights}/model.onnx")


def test_a_text_is_encoded_once_in_a_process_and_a_few_start_no_thread(weights, monkeypatch):
    threads, run = [], onnxruntime.InferenceSession.run
    monkeypatch.setattr(
        onnxruntime.InferenceSession,
        "run",
        lambda *arguments: threads.append(threading.current_thread()) or run(*arguments),
    )
    first, second = (Embeddings(weights).load(weights)(["Hello", "Goodbye"]) for _ in range(2))
    assert np.array_equal(first, second)
    assert threads == [threading.current_thread()] * 3  # loading tries the empty text


def test_many_texts_get_the_vectors_of_single_ones(weights):
    texts, encoder = [f"Text {number}" for number in range(200)], Encoder(weights)
    assert np.array_equal(encoder.embed_all(texts), [encoder.embed(text) for text in texts])


def test_a_server_does_not_keep_every_vector(weights, monkeypatch):
    monkeypatch.setattr(embeddings, "_MOST_WITHOUT_STORE", 10)
    embed = Embeddings(weights).load(weights)
    for number in range(100):
        embed([str(number)])
    assert len(list(embed.rows())) <= 11


def test_changed_weights_get_new_vectors_a_new_head_and_new_labels(weights):
    def derived():
        remembered = Embeddings(weights)
        remembered.use_store(store)
        vector = remembered.load(weights)(["Hello"])
        remembered.save(store)
        return vector, Encoder(weights).folder, ClassifierModel(weights).identity

    with open_store(Path("store.duckdb")) as store:
        before = derived()
        retrain(weights)
        after = derived()
    assert np.array_equal(after[0], -before[0])
    assert after[1] != before[1]
    assert after[2] != before[2]


def test_a_simulator_file_refuses_other_weights_under_the_same_name(weights, monkeypatch):
    monkeypatch.setattr(embeddings, "DEFAULT_ENCODER", weights)
    write_logs("logs.jsonl", [shop_chat(number) for number in range(40)])
    with Loopback(respond) as server:
        gated = '[simulators.shop]\nkind = "gated"\nembeddings = true\n'
        Path("walkaway.toml").write_text(SETTINGS + models_at(server, gated))
        file = command("simulator", "fit", "--json").json["simulator_file"]
    load_simulator(file).close()
    retrain(weights)
    with pytest.raises(InputError, match="other weights of that name"):
        load_simulator(file)
