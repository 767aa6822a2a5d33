# Hides at least the secrets that _fs/masked.py hides, line for line. The controller then applies that file's masks.
BEGIN { path = ENVIRON["path"] }
/^[ \t\r]*$/ { print; next }
path ~ /\/g?shadow$/ {
    if (!match($0, /^[ \t]*[A-Za-z0-9_.@+-]+\$?:/)) print (length($0) <= 13 && /^[a-z_][a-z0-9_-]*$/ ? $0 : "********")
    else print substr($0, 1, RLENGTH) (substr($0, RLENGTH + 1) ~ /^(!|\*:)/ ? "!" : "********")
    next
}
path ~ /\/(passwd|group)$/ { sub(/:[^:]*/, ":x"); print; next }
/^#.*(by cloud-init|provided by the datasource)/ { print "# by cloud-init"; next }
path ~ /system-connections/ && /^[ \t]*\[/ { print (/^[ \t]*\[(connection|ipv4|ipv6)\][ \t\r]*$/ ? $0 : "[x]"); next }
/^[ \t]*(id|uuid|type|interface-name|autoconnect|method|dns|ignore-auto-dns|address(es)?[0-9]*)[ \t]*=/ ||
/^[ \t]*(DNS[0-9]+|PEERDNS|BOOTPROTO|ONBOOT|IPADDR[0-9]*)=/ ||
/^[ \t]*(iface|address|dns-nameservers?|(supersede|prepend|append)[ \t]+domain-name-servers)[ \t]/ { print; next }
{ print "********" }
