#!/usr/bin/env bash
# Collects the open-licence fonts and the word list that `formnlu train` paints with. Needs Debian's apt-get, and npm.
# Usage: infra/fetch-fonts.sh FOLDER
set -euo pipefail

mkdir -p "$1"/{print,hand}
fonts=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

from_debian() {
    local kind=$1
    shift
    mkdir "$kind" && (cd "$kind" && apt-get download -qq "${@/#/fonts-}")
    for package in "$kind"/*.deb; do dpkg-deb -x "$package" "$kind"; done
    find "$kind" -type f \( -name '*.ttf' -o -name '*.otf' \) ! -iname '*symbol*' ! -iname '*math*' \
        ! -name 'D05*' ! -name 'Z003*' ! -iname '*light*' -exec cp {} "$fonts/$kind" \;
}

from_fontsource() {
    local kind=$1
    shift
    for archive in $(npm pack --silent "${@/#/@fontsource/}"); do
        tar -xzf "$archive" -C "$fonts/$kind" --strip-components=2 --wildcards '*-latin-400-normal.woff'
    done
}

from_debian print liberation liberation2 dejavu-core dejavu-extra crosextra-carlito crosextra-caladea urw-base35
from_debian hand dkg-handwriting breip bwht humor-sans rufscript sjfonts kristi
from_fontsource print archivo-narrow cabin courier-prime eb-garamond fira-sans fira-sans-condensed gelasio inter \
    lato libre-baskerville libre-franklin montserrat open-sans pt-sans pt-sans-narrow pt-serif \
    questrial roboto roboto-condensed source-sans-3 special-elite stix-two-text ubuntu
from_fontsource hand annie-use-your-telescope architects-daughter bad-script caveat caveat-brush cedarville-cursive \
    chilanka comic-neue covered-by-your-grace damion dancing-script delicious-handrawn delius farsan gaegu \
    gloria-hallelujah gochi-hand handlee homemade-apple indie-flower itim kalam liu-jian-mao-cao long-cang \
    ma-shan-zheng mansalva marck-script ms-madi nanum-brush-script nanum-pen-script neucha oooh-baby patrick-hand \
    permanent-marker playpen-sans poor-story reenie-beanie rock-salt sacramento satisfy schoolbell \
    shadows-into-light shantell-sans short-stack sriracha sue-ellen-francisco swanky-and-moo-moo \
    the-girl-next-door twinkle-star vibur yomogi yusei-magic zen-kurenaido zhi-mang-xing

apt-get download -qq wbritish && dpkg-deb -x wbritish*.deb words
cp words/usr/share/dict/british-english "$fonts/words.txt"
