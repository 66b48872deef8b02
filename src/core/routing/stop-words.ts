// The published lists are made for news text: they drop "time", "search" and "open", and keep "please" and "want".

export const ENGLISH_STOP_WORDS = listOf(`
  a about above actually after again all already also am an and another any anyone anything are aren as at be because
  been before being below between both but by can cannot could couldn d did didn do does doesn doing don down during e
  each either else etc even ever every few for from further g get gets getting give got had has hasn have haven having
  he hello help her here hers hey hi him his how i if in into is isn it its itself just let like ll m make may maybe me
  might more most much must my myself need needs no nor not now of off on once one only onto or other our ours out over
  own please re really s same shall she should shouldn so some someone something still such t tell than thank thanks
  that the their theirs them then there these they thing things this those through to too under until up us use used
  uses using ve very via want wants was wasn way we well were what when whenever where whether which while who whom
  whose why will with within without won would wouldn yet you your yours
`);

/** French, German and Spanish, without accents. They count only in text that is not English: "die", "son", "mit". */
export const FOREIGN_STOP_WORDS = listOf(`
  a afin aide aider au aussi aux avec avoir besoin ca ce ceci cela ces cet cette chaque comme comment d dans de depuis
  des doit dois donc dont du elle elles en entre est et ete etre faire fais fait faut il ils j je l la le les leur leurs
  lorsqu lorsque lui m ma mais me merci mes moi mon n ne nos notre nous on ont ou par pas peut peux plait plus pour
  pourquoi pouvez puis qu quand que quel quelle quelles quels qui s sa sans se ses si son sont sous suis sur t ta te tes
  toi ton tous tout toute toutes tres tu un une utiliser utilisez veut veux vers vos votre voudrais vous y

  aber alle als am an auch auf aus bei beim bin bis bitte brauche da damit danach dann das dass dem den denn der des die
  dies diese diesem diesen dieser dieses du durch ein eine einem einen einer eines er es fuer fur habe haben hat hilf ich
  ihr ihre im in ist kann kannst kein keine koennen konnen mach mache man mein meine meinem meinen meiner mich mir mit
  mochte moechte muss nach nicht noch nur ob oder ohne sein sich sie sind so soll uber ueber um und uns unser unsere
  unserem unseren unserer verwenden vom von vor warum was welche welcher welches wenn werden wie will wir wird zu zum zur

  al algo ayuda ayudame cada como con cual cuales cuando debe debo del desde despues donde el ella ellos esa ese eso
  esta estan estas este esto estos favor gracias ha hacer han hasta hay haz las lo los luego mas mi mis muy necesito ni
  no nuestra nuestras nuestro nuestros o para pero por porque puede puedes puedo quiere quiero ser sin sobre su sus
  tambien tengo tiene todas todo todos tus una unas uno unos usa usar ya yo
`);

export function listOf(words: string): Set<string> {
  return new Set(words.trim().split(/\s+/));
}
