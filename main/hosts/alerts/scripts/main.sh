# Called with the folder of the webhooks, a function and that one's arguments.
umask 077
alerts=$1
shift
"$@"
