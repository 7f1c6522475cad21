package editor_test

import _ "sluice/internal/connector/all"
