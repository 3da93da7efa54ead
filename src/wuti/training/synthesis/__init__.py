"""Made-up pages whose every box is known.

`plans` decides what stands where, `materials` paints ground and ink, and `pages` joins the two.
"""
