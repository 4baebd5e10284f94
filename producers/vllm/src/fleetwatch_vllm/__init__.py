"""Sends a vLLM server's token logprobs to Fleetwatch. It captures, and holds no rule.

`plugin` attaches a `Collector` to the server. The collector fills one `Generation` for each
sequence, on the event loop. The `Sender`'s thread writes each as an `exchange`, and posts it.
"""
