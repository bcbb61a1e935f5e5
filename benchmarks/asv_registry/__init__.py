"""The folder that asv.conf.json names."""
