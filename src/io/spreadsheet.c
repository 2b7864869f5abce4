#include "io/spreadsheet.h"

#include <string.h>

#include "io/decimal.h"

/* As Excel, LibreOffice and Google Sheets spell them, by language. Each has a space on both sides.
 */
static const char known_errors[] =
    " #N/A #NA #VALUE! #REF! #NAME? #NUM! #NULL! #ERROR! #SPILL! #CALC! #FIELD! #BLOCKED! #BUSY!"
    " #CONNECT! #UNKNOWN! #EXTERNAL! #PYTHON! #TIMEOUT! #GETTING_DATA"
    " #NV #WERT! #BEZUG! #ZAHL! #ÜBERLAUF! #KALK! #FELD!"
    " #VALEUR! #NOM? #NOMBRE! #NUL! #PROPAGATION! #EPARS!"
    " #N/D #VALOR! #NOME? #NÚM! #NULO! #DESPEJAR! #VALORE! #RIF! #NULLO! #ESPANSIONE!"
    " #N/B #WAARDE! #VERW! #NAAM? #GETAL! #LEEG! #OVERLOOP!"
    " #SAKNAS! #VÄRDEFEL! #VÄRDE! #REFERENS! #NAMN? #OGILTIGT! #SKÄRNING!"
    " #I/T #VÆRDI! #VERDI! #REFERENCE! #NAVN? #NUMMER!"
    " #PUUTTUU! #PUUTTUU #ARVO! #VIITTAUS! #NIMI? #LUKU! #TYHJÄ!"
    " #N/D! #BRAK #ARG! #ADR! #NAZWA? #LICZBA! #ZERO!"
    " #NENÍ_K_DISPOZICI #DĚLENÍ_NULOU! #HODNOTA! #ODKAZ! #NÁZEV? #ČÍSLO!"
    " #NEDOSTUPNÝ #DELENIENULOU! #NÁZOV? #NEPLATNÝ! #N/V #VREDN! #SKLIC! #IME? #ŠTEV! #NIČ!"
    " #HIÁNYZIK #ZÉRÓOSZTÓ! #ÉRTÉK! #HIV! #NÉV? #SZÁM! #NULLA! #VALOARE! #NUME?"
    " #YOK #DEĞER! #BAŞV! #AD? #SAYI! #BOŞ! #VRIJ! #NAZIV? #BROJ!"
    " #Н/Д #ЗНАЧ! #ССЫЛКА! #ИМЯ? #ЧИСЛО! #ПУСТО! #ПЕРЕНОС! #ВЫЧИСЛ!"
    " #Δ/Υ #ΤΙΜΗ! #ΑΝΑΦ! #ΟΝΟΜΑ? #ΑΡΙΘ! #ΚΕΝΟ! #值! #名称? #名稱? #数値! ";

enum {
    LONGEST_ERROR = 40, /* in bytes */
};

static bool separates(char c)
{
    return c == ' ' || c == '\t' || c == ',' || c == ';';
}

static size_t cell_length(const char *at)
{
    size_t length = 0;
    while (at[length] != '\n' && !separates(at[length]))
        length++;
    return length;
}

/* Every language's division by zero ends alike, and Spanish opens its exclamations. */
static bool is_known_error(const char *at, size_t length)
{
    char word[LONGEST_ERROR + 3] = " ";
    if (length > LONGEST_ERROR || is_digit(at[1]))
        return false;
    memcpy(word + 1, at, length);
    word[length + 1] = ' ';
    return strstr(word, "/0! ") || (strstr(word, " #¡") && strstr(word, "! ")) ||
           (strstr(word, " #¿") && strstr(word, "? ")) ||
           memmem(known_errors, sizeof known_errors, word, length + 2);
}

/* For other languages and encodings: a word without small letters that has a '/' or ends in '!' or
 * '?', or the row of '#' that stands for a number too wide for its column. */
static bool is_shaped_like_error(const char *at, size_t length)
{
    size_t marks = 0;
    for (size_t i = 0; i < length; i++) {
        if (at[i] >= 'a' && at[i] <= 'z')
            return false;
        marks += at[i] == '#';
    }
    if (marks > 1)
        return marks == length && length > 2;
    return (unsigned char)at[1] >= 'A' &&
           (at[length - 1] == '!' || at[length - 1] == '?' || memchr(at, '/', length));
}

bool is_spreadsheet_error(const char *at)
{
    size_t length = cell_length(at), entries = 0, numbers = 0;
    bool known = is_known_error(at, length);
    if (!known && !is_shaped_like_error(at, length))
        return false;
    for (at += length; *at != '\n' && *at != '#'; at += length ? length : 1) {
        length = cell_length(at);
        double number;
        const char *end = parse_decimal(at, &number);
        if ((end && *end == ':') || strncmp(at, "qid:", strlen("qid:")) == 0)
            entries++;
        else if (end == at + length)
            numbers++;
        else if (length > 0)
            return known && entries > 0;
    }
    return known || (entries > 0 && numbers == 0);
}
