"""UDPipe's and da4ml's side of `benchmarks.marcus`. It runs in their own environment.

Reads a job as JSON on standard input, and writes the answer as JSON.
"""

import gzip
import json
import sys
from pathlib import Path


def read(path):
    from ufal import udpipe

    reader = udpipe.InputFormat.newConlluInputFormat()
    reader.setText(gzip.decompress(Path(path).read_bytes()).decode())
    sentences = []
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.append(sentence)
    return sentences


def udpipe_train(train, model):
    """The tagger and parser have UDPipe's default settings, and the parser learns from guessed
    tags. The tokenizer has only spaces to learn, and a tenth of its epochs is enough."""
    from ufal import udpipe

    examples, none = udpipe.Sentences(), udpipe.Sentences()
    for sentence in read(train):
        examples.push_back(sentence)
    data = udpipe.Trainer.train("morphodita_parsito", examples, none, "epochs=10", "", "")
    Path(model).write_bytes(data)


def udpipe_convert(model, source, target, reader, beam):
    """As `udpipe --tag --parse` does. The `reader` is its tokenizer, or `horizontal` for spaces."""
    from ufal import udpipe

    loaded = udpipe.Model.load(model)
    pipeline = udpipe.Pipeline(loaded, reader, "", f"beam_search={beam}", "conllu")
    text = pipeline.process(Path(source).read_text(encoding="utf-8"))
    Path(target).write_text(text, encoding="utf-8")


def da4ml_verilog(layers, biases, shift, activation_bits, steps, vectors, folder):
    """Write the network as Verilog, and return its scores for `vectors`."""
    import numpy as np
    from da4ml.codegen import RTLModel
    from da4ml.trace import FixedVariableArray, comb_trace
    from da4ml.trace.ops import quantize

    count = len(steps)
    inputs = FixedVariableArray.from_lhs(
        np.zeros(count), np.full(count, 2.0), np.array(steps, float)
    )
    sums = inputs @ np.array(layers[0], float) + np.array(biases[0], float)
    hidden = quantize(sums * 0.5**shift, 0, activation_bits, 0, "SAT", "RND")
    logic = comb_trace(inputs, hidden @ np.array(layers[1], float) + np.array(biases[1], float))
    RTLModel(logic, "network", folder).write()
    return {"scores": logic.predict(np.array(vectors, float)).tolist()}


if __name__ == "__main__":
    job = json.load(sys.stdin)
    functions = {each.__name__: each for each in (udpipe_train, udpipe_convert, da4ml_verilog)}
    json.dump(functions[job.pop("job")](**job), sys.stdout)
