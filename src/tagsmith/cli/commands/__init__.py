"""The subcommands, one per module. Each function's docstring is its ``--help`` text.

``--help`` imports all of these modules, so they access ``tagsmith.Library`` and other slow imports only when called.
"""
