"""Attribute a photo's suggestions to training photos and regions."""
