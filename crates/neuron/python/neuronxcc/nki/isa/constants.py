"""The choices that instructions take."""

from cyclelab_nki.enums import *
