#!/bin/sh
echo web-01 second Opus
