"""Pretrained sentence encoders: text in, vectors of its meaning out."""
