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
from_fontsource hand allison annie-use-your-telescope architects-daughter bad-script betania-patmos beth-ellen bilbo \
    borel calligraffitti caramel caveat caveat-brush cedarville-cursive chilanka comic-neue comic-relief coming-soon \
    covered-by-your-grace crafty-girls damion dancing-script dawning-of-a-new-day dekko delicious-handrawn delius \
    east-sea-dokdo edu-au-vic-wa-nt-hand edu-nsw-act-cursive edu-nsw-act-foundation edu-qld-hand edu-sa-beginner \
    edu-tas-beginner farsan fuggles fuzzy-bubbles gaegu gamja-flower give-you-glory gloria-hallelujah gochi-hand \
    grape-nuts gveret-levin handlee hi-melody homemade-apple hurricane indie-flower itim just-another-hand \
    just-me-again-down-here kalam kaushan-script kavivanar klee-one kolker-brush la-belle-aurore liu-jian-mao-cao \
    long-cang loved-by-the-king ma-shan-zheng mali mansalva marck-script ms-madi mynerve nanum-brush-script \
    nanum-pen-script neucha nothing-you-could-do oooh-baby oregano over-the-rainbow pangolin patrick-hand \
    permanent-marker playpen-sans playwrite-au-qld playwrite-au-vic playwrite-ie playwrite-us-trad poor-story rancho \
    reenie-beanie rock-salt sacramento satisfy schoolbell sedgwick-ave shadows-into-light shadows-into-light-two \
    shantell-sans short-stack slackside-one solitreo square-peg sriracha sue-ellen-francisco sunshiney \
    swanky-and-moo-moo the-girl-next-door twinkle-star vibur vujahday-script waiting-for-the-sunrise walter-turncoat \
    whisper yellowtail yomogi yusei-magic zen-kurenaido zeyada zhi-mang-xing

apt-get download -qq wbritish && dpkg-deb -x wbritish*.deb words
cp words/usr/share/dict/british-english "$fonts/words.txt"
