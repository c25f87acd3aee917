// How a frame was found to be a site. The numbers are stored: add to the end only.
#pragma once

enum match_method {
    MATCH_NONE,      // It was not: the site is new to the store.
    MATCH_SAME_FILE, // The file is unchanged.
    MATCH_SAME_LINE, // The line's tokens stand once in the file.
    MATCH_ALIGNED,   // The anchor aligns, with other names or small edits.
    MATCH_MOVED,     // The anchor matched in another file.
    MATCH_INLINED,   // One build inlines the call that the other makes.
    MATCH_FUNCTION,  // Unit and function alone.
};
