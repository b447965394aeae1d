"""A SigLIP with small random weights, in the files in which such models are published."""

import io
import json
import os

import numpy as np

WIDTH, HIDDEN, HEADS, LAYERS = 32, 48, 4, 3
PATCH, GRID, LENGTH, TOKENS = 4, 6, 16, 300

in_ci = bool(os.environ.get("CI"))  # where a test fails rather than skip


def save_model(folder, seed=0):
    from safetensors.numpy import save_file

    folder.mkdir(parents=True)
    tower = {
        "hidden_size": WIDTH,
        "intermediate_size": HIDDEN,
        "num_attention_heads": HEADS,
        "num_hidden_layers": LAYERS,
    }
    config = {
        "model_type": "siglip",
        "text_config": tower | {"vocab_size": TOKENS, "max_position_embeddings": LENGTH},
        "vision_config": tower | {"image_size": PATCH * GRID, "patch_size": PATCH},
    }
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.model").write_bytes(_tokenizer())
    save_file(_weights(np.random.default_rng(seed)), folder / "model.safetensors")
    return folder


def _tokenizer():
    from sentencepiece import SentencePieceTrainer

    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(["a dog on a beach", "a red bus at night", "two cats in the snow"]),
        model_writer=model,
        model_type="bpe",
        vocab_size=TOKENS,
        byte_fallback=True,
        normalization_rule_name="identity",
        pad_id=0,
        eos_id=1,
        bos_id=2,
        unk_id=3,
        minloglevel=2,
    )
    return model.getvalue()


def _weights(rng):
    tensors = {
        "logit_scale": np.ones(1),
        "logit_bias": np.zeros(1),
        "text_model.embeddings.token_embedding.weight": rng.normal(size=(TOKENS, WIDTH)),
        "text_model.embeddings.position_embedding.weight": rng.normal(0, 0.2, (LENGTH, WIDTH)),
        "vision_model.embeddings.position_embedding.weight": rng.normal(0, 0.2, (GRID**2, WIDTH)),
        "vision_model.head.probe": rng.normal(size=(1, 1, WIDTH)),
    }

    def linear(prefix, outputs=WIDTH, inputs=(WIDTH,)):
        tensors[f"{prefix}weight"] = rng.normal(0, np.prod(inputs) ** -0.5, (outputs, *inputs))
        tensors[f"{prefix}bias"] = rng.normal(0, 0.1, outputs)

    def norm(name):
        tensors[f"{name}.weight"] = rng.normal(1, 0.1, WIDTH)
        tensors[f"{name}.bias"] = rng.normal(0, 0.1, WIDTH)

    def mlp(name):
        linear(f"{name}.mlp.fc1.", outputs=HIDDEN)
        linear(f"{name}.mlp.fc2.", inputs=(HIDDEN,))

    for tower in ("text_model", "vision_model"):
        for layer in (f"{tower}.encoder.layers.{n}" for n in range(LAYERS)):
            for part in ("q", "k", "v", "out"):
                linear(f"{layer}.self_attn.{part}_proj.")
            norm(f"{layer}.layer_norm1")
            norm(f"{layer}.layer_norm2")
            mlp(layer)
    norm("text_model.final_layer_norm")
    linear("text_model.head.")
    linear("vision_model.embeddings.patch_embedding.", inputs=(3, PATCH, PATCH))
    norm("vision_model.post_layernorm")
    linear("vision_model.head.attention.in_proj_", outputs=3 * WIDTH)
    linear("vision_model.head.attention.out_proj.")
    norm("vision_model.head.layernorm")
    mlp("vision_model.head")
    return {name: tensor.astype(np.float32) for name, tensor in tensors.items()}
