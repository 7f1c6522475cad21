package flinksql_test

import _ "sluice/internal/connector/all"
