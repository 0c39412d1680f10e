"""What the service will take. docs/http.md states each of these, and a packet's limits."""

MB = 1_000_000

UPLOAD_BYTES = 500 * MB
UPLOAD_FILES = 16
# A table of releases, firing times or impacts, which the history keeps beside the result.
TABLE_BYTES = 10 * MB
JSON_BYTES = 2 * MB
BODY_IDLE_S = 30
REQUEST_S = 900
JOB_S = 180
WAITING_JOBS = 16

STREAMS = 64
WATCHERS = 64
MESSAGE_BYTES = 250_000
STREAM_ROWS = 2_000_000
STREAM_IDLE_S = 120
# After the service stopped, a sensor that is back by then continues its recording.
RETURN_S = 3600
# Of one stream, held in memory while the disk is full.
UNWRITTEN_BYTES = 20 * MB
START_S = 10
