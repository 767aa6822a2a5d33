# Prints the absolute paths in its files, each after what it holds. `holds` is pairs of a pattern for a key, and that.
BEGIN { pairs = split(holds, hold, " ") }
FNR == 1 { key = ""; bytes = 0 }
(bytes += length($0)) > 1048576 { nextfile }
/^[ \t]*#/ { next }
{
    count = split($0, words, /[][ \t\r"'=:,{}]+/)
    for (at = 1; at <= count; at++) {
        word = words[at]
        if (word ~ /^[-@+!]+\//) sub(/^[-@+!]+/, "", word)
        if (word ~ /^[^\/].*\.toml$/ && key == "imports") {
            folder = substr(FILENAME, 2)
            sub(/[^\/]*$/, "", folder)
            word = folder word
        }
        if (word ~ /^\/[^\/]/) print what(word) " " word
        else if (word ~ /^[^\/]/) key = word
    }
}

function what(path, pair) {
    if (!outline && key ~ /^(--?(c|config|config-file|config-dir)|EnvironmentFile|imports)$/) return "settings"
    for (pair = 1; pair < pairs; pair += 2) if (key ~ "(" hold[pair] ")$") return hold[pair + 1]
    return "named"
}
