"""References that take more than one expression, as functions. `strategies.model.source.inlined` puts them in a call.

Only their source is used: they run in a sandbox or an exported script, where `np` and `torch` are defined. So each may
use those two, its parameters and other references, and nothing else of its module.
"""
