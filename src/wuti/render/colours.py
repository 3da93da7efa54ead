"""One colour for each script, wherever it is shown."""

from wuti.document.scripts import Script

SCRIPT_COLOURS = {
    Script.SEAL: "#cc79a7",
    Script.CLERICAL: "#e69f00",
    Script.REGULAR: "#0072b2",
    Script.RUNNING: "#009e73",
    Script.CURSIVE: "#7a3fd1",
}
STAMP_COLOUR = "#d52b1e"
DOUBT_COLOUR = "#ffcf5c"
