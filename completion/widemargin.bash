# shellcheck shell=bash
# Bash completion for WideMargin's tools. The flags and their choices come from each tool's --help,
# where a flag's line is two spaces, the flag, one space and its value, if it has one.
_widemargin() {
    local tool=$1 word=$2 previous=$3 flags value
    # Bash splits --device=cpu at the equals sign.
    if [[ $word == = ]]; then
        word=
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    flags=$(WIDEMARGIN_MPI=0 "${tool/#\~/$HOME}" --help 2>/dev/null |
        sed -n 's/^  \(-[^ ]*\)\( [^ ]*\)\{0,1\}.*/\1\2/p')
    value=$(FLAG=$previous awk '$1 == ENVIRON["FLAG"] { print $2 }' <<<"$flags")

    case $value in
    *'|'*) mapfile -t COMPREPLY < <(compgen -W "${value//|/ }" -- "$word") ;;
    FILE) mapfile -t COMPREPLY < <(compgen -f -- "$word") ;;
    DIR) mapfile -t COMPREPLY < <(compgen -d -- "$word") ;;
    ?*) COMPREPLY=() ;;
    *)
        if [[ $word == -* ]]; then
            mapfile -t COMPREPLY < <(compgen -W "$(grep -o '^[^ A-Z]*' <<<"$flags")" -- "$word")
        else
            mapfile -t COMPREPLY < <(compgen -f -- "$word")
        fi
        ;;
    esac
}

complete -o filenames -F _widemargin svm_train svm_predict svm_scale svm_report svm_commbench
