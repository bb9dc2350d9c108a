/* The one script of the page, which plays movies. */
#ifndef REPORT_PLAYER_H
#define REPORT_PLAYER_H

extern const char player_script[];

#endif
