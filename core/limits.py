"""How much input is accepted. Each limit lies well above real collections."""

UNPACKED_BYTES = 2 * 2**30  # of one file, and of all that one ZIP holds
FILES = 500_000  # in one folder or ZIP
NESTING = 4  # ZIPs within ZIPs, and includes within includes
INCLUDES = 1_000  # followed for one UNIPEN file
XML_TAGS = 20_000_000  # in one file
XML_NESTING = 100  # elements within elements
SAMPLE_BYTES = 128 * 2**20  # of one stroke, or of a file that is one sample
SVG_NUMBERS = 2_000_000  # in one drawing, with all that it uses again
REPEATS = 20  # how often over an InkML file's views may repeat its ink
POINTS_PER_FILE = 100_000_000
POINTS_PER_SAMPLE = 1_000_000
COORDINATE = 1e15
CROP_PIXELS = 16_000_000
PAGE_PIXELS = 120_000_000
PAGES_PER_FILE = 500  # in one TIFF or PDF
CATALOGUE_BYTES = 200 * 2**20
RECOGNISER_LABELS = 10_000
LESSONS = 5_000  # examples taught to one recogniser
DOWNLOADED_POINTS = 5_000_000  # as ink from a page, whose server holds the whole file
DRAWN_POINTS = 50_000  # on the canvas
PROMPTS = 5_000  # at one sitting of Collect
REFERENCE_DOCUMENTS = 1_500  # used of one reference; a larger one is sampled
EVALUATED_DOCUMENTS = 3_000
SCORED_DOCUMENTS = 10_000  # whose pairs are all listed: 50 million rows
