"""The second process, which reads recordings and draws plots."""
