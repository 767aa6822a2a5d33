# shellcheck shell=sh disable=SC2154,SC2034 # The scripts share their variables.
## Paths as the node's programs see them. The working folder is the root, and links resolve inside it.

folders='' links=$nl

# Its names, and what each is, go to the controller.
note_folder() {
    case $1 in
    *"$nl"*) send_folders "./$1" ;;
    *) ! is_new "folder $1" || folders=$folders./$1$nl ;;
    esac
}

# Sets $target. Most paths lead through the same few linked folders, and each readlink is a process.
read_link() {
    case $links in
    *"$nl>$1$nl"*) target=${links#*"$nl>$1$nl"} && target=${target%%"$nl"*} ;;
    *)
        target=$(readlink ".$1" && echo .) && target=${target%"$nl."}
        case $1$target in *"$nl"*) ;; *) [ -z "$rest" ] || links="$links>$1$nl$target$nl" ;; esac
        ;;
    esac
}

# Sets $real, which is empty for the root, and notes each folder on the way. Fails when nothing is there.
resolve() {
    real='' rest=$1/ hops=0
    while [ "$rest" ]; do
        name=${rest%%/*} rest=${rest#*/}
        case $name in
        '' | .) continue ;;
        ..) real=${real%/*} && continue ;;
        esac
        if [ -d "./$real" ]; then note_folder "$real"; fi
        if [ -L ".$real/$name" ]; then
            [ $((hops += 1)) -le 40 ] || return 1
            read_link "$real/$name"
            case $target in /*) real='' ;; esac
            rest=$target/$rest
        else
            real=$real/$name
            ## On a running node these change as they are read, and running.sh asks for them one by one.
            case $PWD$real in //proc | //sys) return 1 ;; esac
        fi
    done
    [ -e "./$real" ]
}

# unless_there PATH ACTION...
unless_there() { resolve "$1" || { shift && "$@"; }; }

# matching ACTION PATTERN: runs ACTION for each path that Go's filepath.Glob would give.
matching() {
    case $2 in
    *[*?[]*) ;;
    *) "$1" "$2" && return 0 || return 0 ;;
    esac
    before=${2%%[*?[]*} && before=${before%/*} && after=${2#"$before"/} && part=${after%%/*}
    resolve "$before" && [ -d "./$real" ] || return 0
    note_folder "$real"
    set +f
    # shellcheck disable=SC2086 # It is a pattern.
    set -- "$1" "${after#"$part"}" ".$real"/$part ".$real"/.$part
    set -f
    each_match "$@"
}

# each_match ACTION REST MATCH...: sh has no local variables, so a function that calls itself keeps to its arguments.
each_match() {
    for match; do
        case $match in */. | */.. | [!.]* | '') continue ;; esac
        [ -e "$match" ] || [ -L "$match" ] || continue
        case $match in
        *[*?[]*) "$1" "${match#.}$2" ;;
        *) matching "$1" "${match#.}$2" ;;
        esac
    done
}

# Sets $found to what is under the real folder $1 and passes find's tests. A name with a line break is asked for later.
beneath() {
    top=./$1 && shift
    found=$(find "$top" -maxdepth 17 ! -path "*$nl*" "$@" | head -n 10000)
}
