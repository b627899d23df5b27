# @package _global_
min_uses: 7
