// How a frame was found to be a site. The numbers are stored: add to the end only.
#pragma once

enum rule {
    RULE_NONE,      // It was not: the site is new to the store.
    RULE_SAME_FILE, // The file is unchanged.
    RULE_SAME_LINE, // The line's tokens stand once in the file.
    RULE_ALIGNED,   // The anchor aligns, with other names or small edits.
    RULE_MOVED,     // The anchor landed in another file.
    RULE_INLINED,   // One build inlines the call that the other makes.
    RULE_FUNCTION,  // Unit and function alone.
};
