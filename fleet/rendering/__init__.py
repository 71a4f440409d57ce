"""From hosts to their script, and the sample payloads to try it on."""
