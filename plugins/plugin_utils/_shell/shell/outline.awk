# Blanks the values of a YAML or JSON file, but for those that _fs/outline.py shows, and keeps its syntax.
# The controller makes the outline from this. A credential becomes `withheldN`; `reveal=N` prints only that one.
BEGIN {
    kept = " " kept " "
    WORD = "^[^][ \t\r{},]+"
    # "PRIVATE KEY" in base64, at each of its three offsets.
    ENCODED_KEY = "UFJJVkFURSBLRV|BSSVZBVEUgS0VZ|QUklWQVRFIEtFW"
    CERTIFICATES = "base64 -d | sed -n '/BEGIN CERT/,/END CERT/p; /BEGIN.*PRIVATE KEY-----$/p' | base64 -w 0"
}
{
    rest = $0
    if (NR == 1 && sub(/^\357\273\277/, "", rest)) put("\357\273\277")
    comment = 0
    starts = 1
    while (rest != "") {
        if (take("^([][ \t\r{},]+|(---|\\.\\.\\.|[-?:])([ \t\r]|$))")) { put(token); continue }
        if (comment || rest ~ /^#/) { comment = 1; take(WORD); put(token ~ /^#/ ? "#" : ""); put(blank(token)); continue }
        quoted = take("^(\"([^\"\\\\]|\\\\.)*\"|'([^']|'')*')")
        if (!quoted) take(WORD)
        if (quoted && rest ~ /^[ \t]*:/) { name(substr(token, 2, length(token) - 2)); put(token); take("^[ \t]*:"); put(token) }
        else if (quoted) { quote = substr(token, 1, 1); put(quote); value(substr(token, 2, length(token) - 2), 1); put(quote) }
        else if (token ~ /^[^"'].*:$/ || rest ~ /^[ \t]+:([ \t\r]|$)/) { put(token); sub(/:$/, "", token); name(token) }
        else {
            # A word that is not indented is no value of the key above it.
            if (starts && $0 !~ /^[ \t-]/) name("")
            if (token ~ /^([&*][A-Za-z0-9_-]+|!![a-z]+|[|>][-+0-9]?[-+0-9]?)$/) put(token)
            else value(token, 0)
        }
        starts = 0
    }
    put("\n")
}

function take(pattern) {
    if (!match(rest, pattern)) return 0
    token = substr(rest, 1, RLENGTH)
    rest = substr(rest, RLENGTH + 1)
    return 1
}

function put(text) { if (!reveal) printf "%s", text }

function name(word) { key = word; data = ""; fresh = 1 }

function value(text, is_quoted) {
    if (text ~ /-----BEGIN|PRIVATE KEY/) name("")
    if (text == "" || !is_quoted && text ~ /^(true|false|null|~)$/) put(text)
    else if (key == "client-key-data" || key == "token") {
        secrets += fresh
        if (reveal == secrets) printf "%s", text
        put(fresh && text !~ /["'@`%]/ ? "withheld" secrets : blank(text))
    } else if (index(kept, " " tolower(key) " ")) { sub(/:\/\/.*@/, "://x@", text); put(text) }
    else if (key ~ /^(certificate-authority|client-certificate)-data$/) certificates(text)
    else if (key == "command" && text ~ /^(\/[a-z\/]*bin\/)?(kube-[a-z-]+|etcd)$/) put(text)
    else if (key ~ /^(command|args)$/ && match(text, /^--?[a-z][a-z0-9-]*(=|$)/)) {
        if (text ~ /^[^=]*(file|dir|path|config|certificate|client-key)=\/[A-Za-z0-9_.\/-]*$/) put(text)
        else put(substr(text, 1, RLENGTH) blank(substr(text, RLENGTH + 1)))
    } else put(is_quoted ? "x" : text ~ /^-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?$/ ? "0" : blank(text))
    fresh = 0
}

# Quotes stay, since a text may go on in the next line, and so does a first character that is a mistake.
function blank(text, first) {
    first = text ~ /^[@`%]/ ? substr(text, 1, 1) : ""
    gsub(/\\./, "x", text)
    gsub(/[^"']+/, "x", text)
    return first text
}

# A PEM file that was embedded whole has the key beside the certificate.
function certificates(text) {
    data = data text
    if (data !~ ENCODED_KEY) put(text)
    else if (!fresh || reveal) put(blank(text))
    else { fflush(); print text | CERTIFICATES; close(CERTIFICATES) }
}
