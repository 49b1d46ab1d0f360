# Unpacks $size bytes of tar from standard input, runs $line on them, and publishes the result in
# $slot. Each attempt has a folder of its own, so none needs a lock and none is moved afterwards:
# programs may hold their own paths. Only the file `done` makes an attempt count.
attempt=$slot/$attempt_name
fail() { printf '%s\n' "$*" >&2; rm -rf "$attempt"; exit 1; }

mkdir -p "$attempt/src" ${WATTBENCH_CACHE:+"$WATTBENCH_CACHE"} && cd "$attempt" || fail "cannot write in $slot"
echo "$now" >../used && printf '%s\n' "$about" >../about && cat >upload.tar ||
    fail "cannot write in $slot; if the disk is full, try \`wattbench clean\`"
[ $(($(wc -c <upload.tar))) -eq "$size" ] || fail "the upload was cut short"
(cd src && tar -xf ../upload.tar) || fail "tar could not unpack the sources"
rm upload.tar

# A build that nobody waits for would disturb the next measurement, so it ends with the link.
trap 'rm -rf "$attempt"; exit 1' TERM
(
    trap '' PIPE
    while sleep 1 >/dev/null; do echo || kill 0; done
) 2>/dev/null &
heartbeat=$!
if [ -n "$installs" ]; then export PREFIX="$attempt/prefix"; fi
(cd src && sh -ec "$line") >log 2>&1 </dev/null
status=$?
# A power cut must not leave `done` beside files that never reached the disk.
if [ $status = 0 ]; then find . -type f -exec sync {} + 2>/dev/null; fi
kill $heartbeat
cd ..

if [ $status != 0 ]; then
    if [ $(($(wc -l <"$attempt/log"))) -le 100 ]; then
        cat "$attempt/log"
    else
        sed 40q "$attempt/log" && echo ... && tail -n 60 "$attempt/log"
    fi >&2
    mv -f "$attempt/log" failed.log
    fail "(exit status $status; the host has the whole log in $slot/failed.log)"
fi
echo "$attempt_name" >"$attempt/name" || fail "cannot write in $slot"
finished || mv -f "$attempt/name" done
finished && echo "$name"
