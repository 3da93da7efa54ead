from .api import Identification as Identification
from .api import Page as Page
from .api import identify as identify
from .api import identify_each as identify_each
from .collection.catalog.rows import read_catalog as read_catalog
from .collection.collection import Collection as Collection
from .document.direction import Direction as Direction
from .document.errors import WutiError as WutiError
from .document.results import Character as Character
from .document.results import Characters as Characters
from .document.results import Role as Role
from .document.results import Section as Section
from .document.results import Status as Status
from .document.results import Verdict as Verdict
from .document.scripts import Script as Script
from .hands.attribution import attribute as attribute
from .hands.comparison import compare as compare

__version__: str
from .api import read as read
from .document.results import Alternative as Alternative
from .document.results import Match as Match
