# shellcheck shell=sh
## The request of _live/api_server.py. The key and the token reach curl through pipes, and no disk or process list.

# secret FILE NUMBER: a whole file, or the value that outline.awk withheld under this number.
secret() { if [ "$2" ]; then ask_outline "$1" "$2"; else cat ".$1"; fi; }

# ask_api OPTIONS AUTHORITY CERTIFICATE KEY_FILE KEY_NUMBER TOKEN_FILE TOKEN_NUMBER
ask_api() {
    client_key "$4" "$5" | {
        options "$1" "$6" "$7" | fetch --config - --globoff --user-agent nodeready \
            --write-out '\n%{http_code} %{time_connect} %{time_appconnect} %{http_connect}'
    } 3<&0 4<<AUTHORITY 5<<CERTIFICATE
$2
AUTHORITY
$3
CERTIFICATE
}

client_key() {
    if [ "$2" ]; then secret "$1" "$2" | base64 -d; elif [ "$1" ]; then secret "$1" ''; fi 2>/dev/null
}

options() {
    printf '%s\n' "$1"
    [ -z "$2" ] || printf 'header = "Authorization: Bearer %s"\n' "$(secret "$2" "$3" | tr -cd '!#-[]-~')"
}
