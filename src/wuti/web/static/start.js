// Fetches what every view needs, before any view is loaded. Safari's `await` outside a function is unreliable.
import { askAbout } from "./api.js";
import { loadWords } from "./words.js";

loadWords()
  .then(askAbout)
  .then(() => import("./main.js"));
