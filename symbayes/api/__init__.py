"""The Python interface: wires the parser, the producers, the checker and the renderers together."""
