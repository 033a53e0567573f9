"""Add a **bias** to each word. This file is a frozen sample of version 1 of a task's file: never edit it."""

FORMAT = 1
MACHINE = "vliw"
TITLE = "Add a bias"
PARAMETERS = {"n": 4}
SETTINGS = {"load": 1}
TOLERANCE = 0
MILESTONES = {100: "Anything", 10: "Out of reach"}
HINTS = ["Load the bias once."]
STARTERS = {
    "bias.vliw": """
scratch bias, at, word
load const at, BIAS
load load bias, at
for i in 0..OUT - X {
  load const at, X + i
  load load word, at
  alu + word, word, bias ; load const at, OUT + i
  store store at, word
}
"""
}


def inputs(rng, n):
    return {"bias": rng.integers(0, 2**32, 1, "uint32"), "x": rng.integers(0, 2**32, n, "uint32")}


def reference(bias, x):
    return {"out": x + bias}
