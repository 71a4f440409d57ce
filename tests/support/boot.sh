#!/bin/sh
# boot.sh FOLDER HOSTNAME SSHD [PREFIX]: inside new namespaces, become sshd in a throw-away overlay of /.
# PREFIX is the folder of an sshd that is not the system's, which the overlay may not show.
set -eu
folder=$1 layers=$1/layers root=$1/layers/root
umask 022

# Until /proc is mounted again, it tells the number that this process has outside.
read -r pid _ </proc/self/stat
echo "$pid" >"$folder/pid"

mkdir "$layers"
mount -t tmpfs -o mode=755 layers "$layers"
mkdir -p "$root" "$layers/work" "$layers/upper/etc" "$layers/upper/usr/bin" "$layers/upper/usr/local"
# A 0:0 device in the upper layer hides the real file.
for hidden in root home tmp run mnt opt srv etc/claude-code etc/sudoers.d etc/doas.conf \
  usr/local/bin usr/bin/claude usr/bin/verboo; do
  mknod "$layers/upper/$hidden" c 0 0
done
mount -t overlay -o "lowerdir=/,upperdir=$layers/upper,workdir=$layers/work" overlay "$root"

cd "$root"
mkdir -p home mnt opt srv run/sshd run/lock etc/sudoers.d etc/lab usr/local/bin var/empty
mkdir -m 700 root
mkdir -m 1777 tmp
mount --rbind /dev dev
mount -t tmpfs shm dev/shm
mount -t proc proc proc
mount --bind "$folder" etc/lab
if [ -n "${4-}" ]; then
  mkdir -p ".$4"
  mount --bind -o ro "$4" ".$4"
fi

hostname "$2"
echo "$2" >etc/hostname
echo "127.0.0.1 localhost $2" >>etc/hosts
# Only the system's own accounts stay, and none has a password.
awk -F: '$3 < 1000 || $3 == 65534' /etc/passwd >etc/passwd
awk -F: '$3 < 1000 || $3 == 65534' /etc/group >etc/group
awk -F: '{ print $1 ":*:::::::" }' etc/passwd >etc/shadow
awk -F: '{ print $1 ":*::" }' etc/group >etc/gshadow

exec chroot . "$3" -D -e -f /etc/lab/sshd_config
