"""Records NKI kernels of both packages. A kernel only records its operations: Rust times and computes them.

`nki` and `neuronxcc.nki` are thin layers of names over these modules. Here an operation gives its result as a
new tile, as in the old package, and `assignment.into` sends it to a destination instead.
"""

import logging

# The real packages add this, and kernels rely on it.
vars(logging).setdefault("OFF", logging.CRITICAL + 10)
