"""Small stand-ins for what cannot be in the project: the Form-NLU folder, and pretrained models."""

import csv
import json
import random
import string
from itertools import groupby

import numpy as np
import torch
import transformers
from PIL import Image

from formnlu_core.domain.geometry import enclosing
from formnlu_core.research.training.form_nlu import _KEYS
from formnlu_core.samples import painting
from formnlu_core.samples.compose import compose_form
from formnlu_core.samples.facts import invent_notice
from formnlu_core.samples.house_style import invent_style
from formnlu_core.samples.ink import Hand
from formnlu_core.samples.typecase import bundled_typecase

KEY_NAMES = {key: name for name, key in _KEYS.items()}
LETTERS = string.ascii_lowercase + string.digits
VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *LETTERS, *string.punctuation, *(f"##{c}" for c in LETTERS)]
SMALL = {"vocab_size": len(VOCABULARY), "hidden_size": 24, "num_attention_heads": 2, "intermediate_size": 32}


def draw_page(seed, file):
    """Saves a Form 604 at a pixel to a point, and gives each entity's box, label and text."""
    rng, case = random.Random(seed), bundled_typecase()
    sheet = compose_form(invent_style(rng, False, True), invent_notice(rng, "604"))[0]
    ink = painting.paint(sheet, 2, case, np.random.default_rng(seed), Hand(case.written, slant=0, unsteadiness=0))
    file.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(255 - ink).reduce(2).save(file)
    entities = [list(runs) for _, runs in groupby(sheet.runs, lambda run: run.entity)]
    end = max(run.top for run in sheet.runs if run.label.key)
    return [
        (enclosing(run.box for run in runs), runs[0].label, " ".join(run.text for run in runs))
        for runs in entities
        if runs[0].top <= end
    ]


def write_split(folder, split, seeds, coco=True):
    images, annotations, rows = [], [], [("file", "key_fix_text", "label(bbox)")]
    for seed in seeds:
        images.append({"id": seed, "file_name": f"{seed}.png"})
        for box, label, text in draw_page(seed, folder / f"{split}_images" / f"{seed}.png"):
            sides = [box.left, box.top, box.width, box.height]
            annotations.append({"image_id": seed, "category_id": label.kind + 1, "bbox": sides, "text": text})
            if label.key and label.first_row:
                rows.append((f"{seed}.png", KEY_NAMES[label.key], json.dumps(sides)))
    with (folder / f"{split}_dataframe.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    if coco:
        (folder / f"{split}.json").write_text(json.dumps({"images": images, "annotations": annotations}))


def save_random(folder, kind, **sizes):
    torch.manual_seed(0)
    transformers.AutoModel.from_config(transformers.AutoConfig.for_model(kind, **sizes)).save_pretrained(folder / kind)
    return folder / kind


def save_encoders(folder):
    save_random(folder, "resnet", embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1])
    save_random(folder, "lxmert", **SMALL, l_layers=1, r_layers=1, x_layers=1, visual_feat_dim=16)
    save_random(folder, "visual_bert", **SMALL, num_hidden_layers=1, visual_embedding_dim=20)
    save_random(folder, "layoutlm", **SMALL, num_hidden_layers=1)
    text = save_random(folder, "bert", **SMALL, num_hidden_layers=1)
    transformers.BertTokenizer({piece: place for place, piece in enumerate(VOCABULARY)}).save_pretrained(text)
