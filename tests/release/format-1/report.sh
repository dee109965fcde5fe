echo "{\"cost\": $1}" > "$ONRECORD_RESULT"
