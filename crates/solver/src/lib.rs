//! The red and blue marble puzzle (Baekjoon 13460 and its variants).
