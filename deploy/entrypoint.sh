#!/bin/sh
# Runs stega in a container. Status 2 means wrong settings, which a restart can't cure. Docker has
# no policy that both spares one status and starts at boot, so the container then stays idle.
case "$*" in
bot | worker) ;;
*) exec stega "$@" ;;
esac

stega "$1" &
child=$!
trap 'kill -TERM "$child"' INT TERM
wait "$child"
status=$?
while kill -0 "$child" 2>/dev/null; do # A signal ends the wait, but the child is still draining.
    wait "$child"
    status=$?
done
trap - INT TERM
if [ "$status" -eq 2 ]; then
    echo "Not restarting. Correct the settings, then start the container again." >&2
    exec tail -f /dev/null
fi
exit "$status"
