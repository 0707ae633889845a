"""The values that only the new notice, the transitional forms and New Zealand's disclosures have, and their proof."""
