# A log without private keys and password hashes. The controller masks the rest.
in_key && $NF ~ /^[A-Za-z0-9+\/=]+("|\\n.*)?$/ && (length($NF) >= 40 || NF <= 4) { next }
{
    in_key = /BEGIN [A-Z ]*PRIVATE KEY-----/ && !/END [A-Z ]*PRIVATE KEY-----/
    sub(/PRIVATE KEY-----.*/, "PRIVATE KEY-----")
    sub(/client-key-data.*/, "client-key-data")
    gsub(/\$([156y]|2[aby])\$[^ \t"']+/, "********")
    print
}
